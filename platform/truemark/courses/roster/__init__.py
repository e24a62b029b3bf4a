"""A roster goes from a file to people (reading), to a plan (planning), to the course (enrolling)."""
