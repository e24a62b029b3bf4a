#include <stdio.h>

int main(void) {
    int count = 0, sum = 0, number;
    scanf("%d", &count);
    while (count-- > 0 && scanf("%d", &number) == 1) {
        sum += number;
    }
    printf("%d\n", sum);
    return 0;
}
