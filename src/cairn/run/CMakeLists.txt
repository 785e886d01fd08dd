cairn_module(run PUBLIC cairn_slam cairn_io PRIVATE cairn_bag cairn_report cairn_export)
