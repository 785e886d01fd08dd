find_package(liblzf REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(codecs REQUIRED IMPORTED_TARGET GLOBAL spng libisal libturbojpeg)
cairn_module(io PUBLIC cairn_core cairn_map
             PRIVATE liblzf::liblzf yaml-cpp ZLIB::ZLIB PkgConfig::zstd PkgConfig::codecs OpenCV::imgproc)
