# A route: its stops in the order in which they are driven. Use it with --route.
# x and y are metres on the map of the robot's poses. Without them, the robot reports each stop itself.
stops:
  - {id: 1, name: entrance, x: 0, y: 0}
  - {id: 2, name: meteorite case, x: 4, y: 0}
  - {id: 3, name: fossil hall, x: 9, y: 0}
  - {id: 4, name: ocean room, x: 9, y: 4}
  - {id: 5, name: gift shop, x: 0, y: 4}
