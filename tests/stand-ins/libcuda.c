/* A stand-in for the CUDA driver, with two devices. It does not run PTX: it does in C what each
 * kernel is meant to do, on a clock that advances at fixed rates. So it checks the host's side:
 * arguments, sizes, peer access, and the arithmetic from times to rates.
 * STAND_IN_BREAKS names a kernel that gives a wrong result. */
#include <stdlib.h>
#include <string.h>

typedef void *Handle;
static double clock_ms;
static Handle current;
static int peer_access[3];

static void spend(double amount, double per_second) { clock_ms += amount / per_second * 1e3; }
static int copy(void *to, const void *from, size_t bytes, double gbps) {
    memcpy(to, from, bytes);
    spend(bytes, gbps * 1e9);
    return 0;
}

#define SUCCEEDS(name) int name() { return 0; }
SUCCEEDS(cuInit) SUCCEEDS(cuDevicePrimaryCtxRelease_v2) SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuStreamSynchronize) SUCCEEDS(cuStreamWaitEvent) SUCCEEDS(cuEventSynchronize)
#define FREES(name) int name(void *memory) { free(memory); return 0; }
FREES(cuMemFree_v2) FREES(cuMemFreeHost) FREES(cuEventDestroy_v2)

int cuGetErrorString(int error, const char **text) { *text = "stand-in error"; return 0; }
int cuDriverGetVersion(int *version) { *version = 12040; return 0; }
int cuDeviceGetCount(int *count) { *count = 2; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name, int room, int device) { strcpy(name, "Stand-in GPU"); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = 1 << 30; return 0; }
int cuDeviceCanAccessPeer(int *can, int device, int peer) { *can = 1; return 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
    enum { SMS = 16, MAJOR = 75, MULTICAST = 132 };
    *value = attribute == SMS ? 2 : attribute == MAJOR ? 8 : 0;
    return attribute == MULTICAST && device == 1; /* As an old driver refuses it. */
}

int cuDevicePrimaryCtxRetain(Handle *context, int device) { *context = (Handle)(device + 1L); return 0; }
int cuCtxGetCurrent(Handle *context) { *context = current; return 0; }
int cuCtxSetCurrent(Handle context) { current = context; return 0; }
int cuCtxEnablePeerAccess(Handle peer, unsigned flags) {
    return peer == current ? 101 : peer_access[(long)current]++ ? 704 : 0;
}

int cuMemGetInfo_v2(size_t *available, size_t *total) { *available = *total = 4000000; return 0; }
int cuMemAlloc_v2(void **memory, size_t bytes) { *memory = malloc(bytes); return 0; }
int cuMemHostAlloc(void **memory, size_t bytes) { *memory = malloc(bytes); return 0; }
int cuMemsetD8Async(void *to, unsigned char byte, size_t bytes) { memset(to, byte, bytes); return 0; }
int cuMemcpyHtoDAsync_v2(void *to, void *from, size_t bytes) { return copy(to, from, bytes, 25); }
int cuMemcpyDtoHAsync_v2(void *to, void *from, size_t bytes) { return copy(to, from, bytes, 20); }
int cuMemcpyPeerAsync(void *to, Handle receiver, void *from, Handle sender, size_t bytes) {
    return copy(to, from, bytes, peer_access[(long)receiver] && peer_access[(long)sender] ? 200 : 10);
}

int cuEventCreate(double **event) { *event = malloc(sizeof **event); return 0; }
int cuEventRecord(double *event) { *event = clock_ms; return 0; }
int cuEventElapsedTime(float *ms, double *start, double *end) { *ms = *end - *start; return 0; }

int cuModuleLoadData(char **module, const char *ptx) { *module = strdup(ptx); return 0; }
int cuModuleGetFunction(char **function, const char *ptx, const char *name) {
    *function = strdup(name);
    return strstr(ptx, name) ? 0 : 500;
}

int cuLaunchKernel(const char *name, unsigned blocks, unsigned y, unsigned z, unsigned width,
                   unsigned height, unsigned depth, unsigned shared, Handle stream, void **arguments) {
    size_t threads = (size_t)blocks * width;
    if (!strcmp(name, "profsift_empty")) return 0;
    float *result = *(float **)arguments[0];
    if (!strcmp(name, "profsift_copy")) {
        size_t vectors = *(unsigned *)arguments[2];
        copy(result, *(void **)arguments[1], 16 * (vectors < threads ? vectors : threads), 750);
    } else {
        double rounds = *(unsigned *)arguments[1], one = *(float *)arguments[2];
        int tensor = !strcmp(name, "profsift_fp16_tensor");
        for (size_t thread = 0; thread < threads; thread++)
            result[thread] = tensor ? one * (496 + 32 * 16 * rounds)
                                    : 8 * (thread % width) + one * (28 + 128 * rounds);
        if (tensor) spend(threads / 32 * rounds * 4 * 8192, 300e12);
        else spend(threads * rounds * 128 * 2, 19e12);
    }
    const char *broken = getenv("STAND_IN_BREAKS");
    if (broken && !strcmp(name, broken)) result[1000] = 0;
    return 0;
}
