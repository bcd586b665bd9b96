file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(terrane-bench ${sources})
target_compile_definitions(terrane-bench PRIVATE _GNU_SOURCE)
target_link_libraries(terrane-bench PRIVATE terrane_render terrane_measures terrane_simulator
                                            terrane::enet terrane::zstd terrane::gdal terrane::spng)

# Of the viewer, drawing needs only the context without a window; the rest would bring a second copy of libterrane.
target_sources(terrane-bench PRIVATE ${PROJECT_SOURCE_DIR}/client/viewer/offscreen.c)
target_include_directories(terrane-bench PRIVATE ${PROJECT_BINARY_DIR}/rooms/viewer)
target_link_libraries(terrane-bench PRIVATE terrane::egl)

# Debian's libopencv-imgproc-dev has no CMake or pkg-config file; only the package with all of OpenCV does.
find_path(OPENCV_INCLUDE opencv2/imgproc.hpp PATH_SUFFIXES opencv4)
find_library(OPENCV_IMGPROC opencv_imgproc)
find_library(OPENCV_CORE opencv_core)
if(OPENCV_INCLUDE AND OPENCV_IMGPROC AND OPENCV_CORE)
  target_sources(terrane-bench PRIVATE opencv_baseline.cpp)
  target_compile_definitions(terrane-bench PRIVATE HAVE_OPENCV)
  target_include_directories(terrane-bench SYSTEM PRIVATE ${OPENCV_INCLUDE})
  target_link_libraries(terrane-bench PRIVATE ${OPENCV_IMGPROC} ${OPENCV_CORE})
endif()
