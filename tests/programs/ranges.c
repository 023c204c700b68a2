/* Marks three steps with NVTX, each with two layers in it. It needs no GPU. */
#include <nvtx3/nvToolsExt.h>
#include <stdio.h>
#include <unistd.h>

int main(int count, char **arguments) {
    for (int step = 0; step < 3; step++) {
        nvtxRangePushA("step");
        for (int layer = 0; layer < 2; layer++) {
            nvtxRangePushA("layer");
            usleep(1000);
            nvtxRangePop();
        }
        nvtxRangePop();
    }
    /* With any argument it hangs, until it is stopped. */
    if (count > 1) {
        puts("hanging");
        fflush(stdout);
        sleep(600);
    }
    return 0;
}
