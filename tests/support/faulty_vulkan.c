/* A Vulkan driver that is Mesa's lavapipe, but fails the calls that a test tells it to.
 *
 * Every wrapped function takes at most six integer or pointer arguments, so one signature serves them all.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <string.h>

typedef int32_t (*Call)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);
typedef void *(*LookUp)(void *, const char *);
typedef struct {
    char name[256];
    uint32_t version;
} Extension;

enum { SUBOPTIMAL = 1000001003 };

#define FUNCTIONS(X)                                                                                  \
    X(vkGetPhysicalDeviceSurfacePresentModesKHR) X(vkGetPhysicalDeviceSurfaceFormatsKHR)              \
    X(vkGetPhysicalDeviceSurfaceCapabilitiesKHR) X(vkGetPhysicalDeviceSurfaceSupportKHR)              \
    X(vkCreateSwapchainKHR) X(vkAcquireNextImageKHR) X(vkCreateImageView) X(vkQueueSubmit)            \
    X(vkQueuePresentKHR) X(vkDeviceWaitIdle) X(vkWaitSemaphores)

#define WRAP(function)                                                                                \
    static struct {                                                                                   \
        Call real;                                                                                    \
        int32_t result, times, calls;                                                                 \
    } function;                                                                                       \
    static int32_t wrapped_##function(uintptr_t a, uintptr_t b, uintptr_t c, uintptr_t d, uintptr_t e, \
                                      uintptr_t f) {                                                  \
        function.calls++;                                                                             \
        if (function.times <= 0) return function.real(a, b, c, d, e, f);                              \
        function.times--;                                                                             \
        if (function.result == SUBOPTIMAL) function.real(a, b, c, d, e, f); /* which is a success */  \
        return function.result;                                                                       \
    }
FUNCTIONS(WRAP)

static LookUp real_device_look_up;
static int32_t (*real_list_extensions)(const char *, uint32_t *, Extension *);
int without_windows;

/* Makes the next `times` calls of a function give `result`, and returns how many calls it has had. */
int inject(const char *name, int32_t result, int32_t times) {
#define INJECT(function) \
    if (!strcmp(name, #function)) return function.result = result, function.times = times, function.calls;
    FUNCTIONS(INJECT)
    return -1;
}

static void *lavapipe(const char *name) { return dlsym(dlopen("libvulkan_lvp.so", RTLD_NOW), name); }

static void *wrapped(const char *name, void *real) {
#define CHOOSE(function) \
    if (real && !strcmp(name, #function)) return function.real = (Call)real, (void *)wrapped_##function;
    FUNCTIONS(CHOOSE)
    return real;
}

static void *device_look_up(void *device, const char *name) {
    return wrapped(name, real_device_look_up(device, name));
}

static int32_t list_extensions(const char *layer, uint32_t *count, Extension *found) {
    int32_t result = real_list_extensions(layer, count, found);
    for (uint32_t n = 0; without_windows && found && n < *count; n++)
        if (!strcmp(found[n].name, "VK_KHR_xlib_surface")) strcpy(found[n].name, "VK_KHR_surface");
    return result;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
    void *real = ((LookUp)lavapipe("vk_icdGetInstanceProcAddr"))(instance, name);
    if (real && !strcmp(name, "vkGetDeviceProcAddr")) return real_device_look_up = real, (void *)device_look_up;
    if (real && !strcmp(name, "vkEnumerateInstanceExtensionProperties"))
        return real_list_extensions = real, (void *)list_extensions;
    return wrapped(name, real);
}

void *vk_icdGetPhysicalDeviceProcAddr(void *instance, const char *name) {
    return wrapped(name, ((LookUp)lavapipe("vk_icdGetPhysicalDeviceProcAddr"))(instance, name));
}

int32_t vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
    return ((int32_t (*)(uint32_t *))lavapipe("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
