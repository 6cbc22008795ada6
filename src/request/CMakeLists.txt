ferry_component(ferry-request USES ferry-support)
