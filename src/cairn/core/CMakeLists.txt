find_package(Eigen3 3.4 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
cairn_module(core PUBLIC Eigen3::Eigen fmt::fmt)
