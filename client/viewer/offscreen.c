#include "viewer/offscreen.h"

#include "base/memory.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

enum { MAX_DEVICES = 8 };

struct offscreen {
    EGLDisplay display;
    EGLContext context;
};

static bool try_display(offscreen *self, EGLenum platform, void *device) {
    static const EGLint wanted[] = {
        EGL_CONTEXT_MAJOR_VERSION,           3,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    self->display = eglGetPlatformDisplay(platform, device, NULL);
    if (self->display == EGL_NO_DISPLAY || !eglInitialize(self->display, NULL, NULL)) return false;
    self->context = eglBindAPI(EGL_OPENGL_API)
                        ? eglCreateContext(self->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted)
                        : EGL_NO_CONTEXT;
    if (self->context != EGL_NO_CONTEXT &&
        eglMakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, self->context)) {
        return true;
    }
    eglTerminate(self->display);
    return false;
}

status offscreen_open(offscreen **out, fault *why) {
    /* Devices come first, since they are the only way to some makers' GPUs. Mesa lists its software renderer last. */
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    PFNEGLQUERYDEVICESEXTPROC query_devices = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    if (!query_devices || !query_devices(MAX_DEVICES, devices, &count)) count = 0;

    offscreen opened;
    bool found = false;
    for (EGLint i = 0; i < count && !found; i++) found = try_display(&opened, EGL_PLATFORM_DEVICE_EXT, devices[i]);
    if (!found && !try_display(&opened, EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY)) {
        return FAIL(why, STATUS_UNSUPPORTED, NO_OPENGL_FORMAT, "no EGL device offers it");
    }
    *out = memory_alloc(1, sizeof **out);
    **out = opened;
    return STATUS_OK;
}

void offscreen_close(offscreen *self) {
    if (!self) return;
    eglMakeCurrent(self->display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(self->display, self->context);
    eglTerminate(self->display);
    eglReleaseThread();
    free(self);
}

gl_function offscreen_find_function(const char *name) {
    return eglGetProcAddress(name);
}
