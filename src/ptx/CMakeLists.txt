ferry_component(ferry-ptx USES ferry-support)
