find_package(BZip2 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(lz4 REQUIRED IMPORTED_TARGET GLOBAL liblz4)
cairn_module(bag PUBLIC cairn_io
                 PRIVATE BZip2::BZip2 SQLite::SQLite3 ZLIB::ZLIB yaml-cpp PkgConfig::lz4 PkgConfig::zstd)
