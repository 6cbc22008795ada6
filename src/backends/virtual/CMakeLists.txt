ferry_component(ferry-backend-virtual USES ferry-image ferry-support LINK m)
