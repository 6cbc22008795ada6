ferry_component(ferry-backend-virtual USES ferry-image ferry-request ferry-support LINK m)
