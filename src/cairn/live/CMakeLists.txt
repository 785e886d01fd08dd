cairn_module(live PUBLIC cairn_run cairn_bag cairn_report PRIVATE cairn_net)
