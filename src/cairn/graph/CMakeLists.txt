find_package(Ceres REQUIRED)
cairn_module(graph PUBLIC cairn_core PRIVATE Ceres::ceres)
