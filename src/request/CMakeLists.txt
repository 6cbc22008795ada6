ferry_component(ferry-request USES ferry-image ferry-support)
