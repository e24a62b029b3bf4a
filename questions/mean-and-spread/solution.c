double mean(const double values[], int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        sum += values[i];
    }
    return sum / count;
}

double spread(const double values[], int count) {
    double centre = mean(values, count), squares = 0;
    for (int i = 0; i < count; i++) {
        squares += (values[i] - centre) * (values[i] - centre);
    }
    return sqrt(squares / count);
}
