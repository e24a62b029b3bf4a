int main(void) {
    static double values[1000];
    int count = 0;
    scanf("%d", &count);
    for (int i = 0; i < count; i++) {
        scanf("%lf", &values[i]);
    }
    printf("%.6f\n%.6f\n", mean(values, count), spread(values, count));
    return 0;
}
