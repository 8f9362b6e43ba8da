/* A stand-in for a camera's SDK, for c_callback.py. It calls back on its own thread with three plane
 * pointers into padded memory, which it overwrites as soon as the callback returns. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

enum { WIDTH = 640, HEIGHT = 360, LUMA_STRIDE = 704, CHROMA_STRIDE = 352 };

typedef void on_frame(const uint8_t *y, const uint8_t *u, const uint8_t *v, int width, int height,
                      int luma_stride, int chroma_stride);

static uint8_t y[HEIGHT][LUMA_STRIDE], u[HEIGHT / 2][CHROMA_STRIDE], v[HEIGHT / 2][CHROMA_STRIDE];
static on_frame *callback;
static pthread_t thread;
static atomic_bool running;

static void *capture(void *unused) {
    for (unsigned count = 0; running; count++) {
        for (int row = 0; row < HEIGHT; row++) {
            memset(y[row], 100, WIDTH);
            memset(y[row] + 4 * count % (WIDTH - 40), 200, 40);
            memset(u[row / 2], 160, WIDTH / 2);
            memset(v[row / 2], 100, WIDTH / 2);
        }
        callback(y[0], u[0], v[0], WIDTH, HEIGHT, LUMA_STRIDE, CHROMA_STRIDE);
        memset(y, 0, sizeof y);
        nanosleep(&(struct timespec){.tv_nsec = 40000000}, NULL);
    }
    return unused;
}

void camera_start(on_frame *deliver) {
    callback = deliver;
    running = 1;
    pthread_create(&thread, NULL, capture, NULL);
}

void camera_stop(void) {
    running = 0;
    pthread_join(thread, NULL);
}
