double mean(const double values[], int count) {
    return 0;
}

double spread(const double values[], int count) {
    return 0;
}
