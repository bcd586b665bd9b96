#include "viewer/offscreen.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

enum { MAX_DEVICES = 8 };

static bool try_display(EGLenum platform, void *device) {
    static const EGLint wanted[] = {
        EGL_CONTEXT_MAJOR_VERSION,           3,       EGL_CONTEXT_MINOR_VERSION, 3, EGL_CONTEXT_OPENGL_PROFILE_MASK,
        EGL_CONTEXT_OPENGL_CORE_PROFILE_BIT, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(platform, device, NULL);
    if (display == EGL_NO_DISPLAY || !eglInitialize(display, NULL, NULL)) return false;
    EGLContext context = eglBindAPI(EGL_OPENGL_API)
                             ? eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, wanted)
                             : EGL_NO_CONTEXT;
    if (context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) return true;
    eglTerminate(display);
    return false;
}

status offscreen_open(fault *why) {
    /* Devices come first, since they are the only way to some makers' GPUs. Mesa lists its software renderer last. */
    EGLDeviceEXT devices[MAX_DEVICES];
    EGLint count = 0;
    PFNEGLQUERYDEVICESEXTPROC query_devices = (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    if (!query_devices || !query_devices(MAX_DEVICES, devices, &count)) count = 0;

    for (EGLint i = 0; i < count; i++) {
        if (try_display(EGL_PLATFORM_DEVICE_EXT, devices[i])) return STATUS_OK;
    }
    if (try_display(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY)) return STATUS_OK;
    return FAIL(why, STATUS_UNSUPPORTED, NO_OPENGL_FORMAT, "no EGL device offers it");
}

void offscreen_close(void) {
    EGLDisplay display = eglGetCurrentDisplay();
    if (display == EGL_NO_DISPLAY) return;
    eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglTerminate(display); /* which destroys its contexts */
    eglReleaseThread();
}

gl_function offscreen_find_function(const char *name) {
    return eglGetProcAddress(name);
}
