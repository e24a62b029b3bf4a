"""What staff, probes and Prometheus are told of the queue and its workers."""
