ferry_component(ferry-backend-check USES ferry-backend-virtual ferry-support)
