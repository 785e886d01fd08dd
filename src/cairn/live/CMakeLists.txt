find_package(PkgConfig REQUIRED)
pkg_check_modules(ddsc REQUIRED IMPORTED_TARGET GLOBAL CycloneDDS>=0.10)
cairn_module(live PUBLIC cairn_run cairn_bag cairn_report PRIVATE PkgConfig::ddsc)
