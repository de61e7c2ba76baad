/orders: [get, post]
