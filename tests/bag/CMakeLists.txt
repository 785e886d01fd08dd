find_package(BZip2 REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(ZLIB REQUIRED)
cairn_tests(bag cairn_bag cairn_inspect BZip2::BZip2 SQLite::SQLite3 ZLIB::ZLIB PkgConfig::lz4 PkgConfig::zstd)
