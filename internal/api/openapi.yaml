openapi: 3.0.3
info:
  title: depthwatch
  version: "1"
  description: >
    One robot's sidecar. Lengths are in metres, bearings in degrees (positive to the left) and ages
    in seconds. Objects may gain fields. A request to a host name other than localhost, an IP
    address or one in the setting http.hosts is refused with 403.
  license: {name: MIT}
servers:
  - url: http://127.0.0.1:8640
security:
  - token: []

paths:
  /context/snapshot:
    post:
      summary: Store a snapshot. The live state is added. It is on disk when the answer comes.
      requestBody:
        description: At most 1 MiB. It may be empty.
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SnapshotRequest"}
      responses:
        "201":
          description: Stored.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Saved"}
        default: {$ref: "#/components/responses/Error"}
    get:
      summary: The latest snapshot, or 404.
      responses:
        "200": {$ref: "#/components/responses/Snapshot"}
        default: {$ref: "#/components/responses/Error"}
  /context/snapshot/{id}:
    get:
      summary: One snapshot, or 404. One in a newer format is 409.
      parameters:
        - {name: id, in: path, required: true, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Snapshot"}
        default: {$ref: "#/components/responses/Error"}
  /context/window:
    get:
      summary: The window of snapshots, newest first.
      responses:
        "200":
          description: The snapshots.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Snapshot"}}
        default: {$ref: "#/components/responses/Error"}
  /context/diff:
    get:
      summary: What changed from one snapshot to another.
      parameters:
        - {name: from, in: query, required: true, schema: {type: string}}
        - {name: to, in: query, required: true, schema: {type: string}}
      responses:
        "200":
          description: The changes. `was` is absent for what was added, and `now` for what went.
          content:
            application/json:
              schema:
                type: object
                properties:
                  from: {type: string}
                  to: {type: string}
                  changes:
                    type: array
                    items: {type: object, properties: {what: {type: string}, was: {type: string}, now: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /context/check:
    get:
      summary: The recovery block as it would be now. Asking changes nothing.
      parameters:
        - {name: conversation, in: query, description: "Whose block. By default, that of the conversation last active.", schema: {type: string}}
      responses:
        "200":
          description: The block; with `Accept` set to JSON, what `depthwatch check --json` prints.
          content:
            text/markdown:
              schema: {type: string}
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Error"}
  /state:
    get:
      summary: The live state.
      responses:
        "200":
          description: The state, with ages as of now.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/State"}
        default: {$ref: "#/components/responses/Error"}
  /events:
    get:
      summary: Changes from now on, as server-sent events. At most 256 streams are served.
      parameters:
        - {name: Last-Event-ID, in: header, description: Also send the events after this one., schema: {type: integer}}
      responses:
        "200":
          description: Each message's data is an Event, and its id that event's number. A slow reader misses events.
          content:
            text/event-stream:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /events/recent:
    get:
      summary: Past changes, oldest first.
      parameters:
        - {name: since, in: query, description: "How far back, such as 90s or 1h. By default, all that are kept.", schema: {type: string}}
        - {name: near, in: query, description: "Only what is near a stop (its id or name), X,Y in metres, or here.", schema: {type: string}}
        - {name: latest, in: query, description: "At most this many of each class, such as drops or passers-by. By default, all.", schema: {type: integer}}
      responses:
        "200":
          description: The events.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Event"}}
        default: {$ref: "#/components/responses/Error"}
  /look:
    get:
      summary: What is around the robot now.
      parameters:
        - {name: bearing, in: query, description: "Instead, how far the robot could go along this many degrees, positive to the left.", schema: {type: number}}
      responses:
        "200":
          description: The live state with the people in view, or else the reach along the bearing.
          content:
            application/json:
              schema: {oneOf: [{$ref: "#/components/schemas/Look"}, {$ref: "#/components/schemas/Bearing"}]}
        default: {$ref: "#/components/responses/Error"}
  /way:
    get:
      summary: Whether the robot can get somewhere, and what is in the way.
      parameters:
        - {name: to, in: query, description: "A stop's id or name, or X,Y in metres. By default, the next stop.", schema: {type: string}}
      responses:
        "200":
          description: The way. Its state is unknown while depth is not fresh.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Way"}
        default: {$ref: "#/components/responses/Error"}
  /changes:
    get:
      summary: What has come or gone for good, oldest first.
      parameters:
        - {name: since, in: query, description: "How far back, such as 30m or 7d. By default, 1h.", schema: {type: string}}
      responses:
        "200":
          description: The net changes.
          content:
            application/json:
              schema: {type: array, items: {$ref: "#/components/schemas/Change"}}
        default: {$ref: "#/components/responses/Error"}
  /history:
    get:
      summary: What has happened where, in a few dated lines.
      parameters:
        - {name: about, in: query, description: "One of changes, drops, blockages and events. By default, all.", schema: {type: string}}
        - {name: near, in: query, description: "Only what is near a stop (its id or name), X,Y in metres, or here.", schema: {type: string}}
        - {name: since, in: query, description: "How far back. By default 1h, or 7d with near, drops or blockages.", schema: {type: string}}
        - {name: all, in: query, description: "List every change, and not only the newest 12.", schema: {type: boolean}}
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema: {type: object, properties: {answer: {type: string}}}
        default: {$ref: "#/components/responses/Error"}
  /map:
    get:
      summary: The places of the storey that the robot is on. 404 while there are none.
      parameters:
        - {name: radius, in: query, description: "Only about this many metres around the robot.", schema: {type: number}}
        - {name: since, in: query, description: "How far back changes are shown. By default, 1h.", schema: {type: string}}
        - {name: side, in: query, description: "At most this many cells along a side; they are made larger to fit.", schema: {type: integer}}
        - {name: packed, in: query, description: "Give a line of JSON without the runs, and then each run as its kind's byte and its count as a varint.", schema: {type: boolean}}
      responses:
        "200":
          description: The places from above.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Raster"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      summary: Forget all places and their changes.
      responses:
        "204": {description: They are forgotten.}
        default: {$ref: "#/components/responses/Error"}
  /map.png:
    get:
      summary: The same as a picture, with x to the right and y up.
      parameters:
        - {name: radius, in: query, description: "Only about this many metres around the robot.", schema: {type: number}}
        - {name: since, in: query, description: "How far back changes are shown. By default, 1h.", schema: {type: string}}
      responses:
        "200":
          description: The picture.
          content:
            image/png:
              schema: {type: string, format: binary}
        default: {$ref: "#/components/responses/Error"}
  /robot:
    post:
      summary: Report what the robot says about itself.
      requestBody:
        description: At most 32 KiB.
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Report"}
      responses:
        "204": {description: The live state shows it.}
        default: {$ref: "#/components/responses/Error"}
  /:
    get:
      summary: The live view. The routes under /assets and /view are its own, and change with it.
      parameters:
        - {name: token, in: query, description: "The token, in place of the header.", schema: {type: string}}
      responses:
        "200":
          description: The page.
          content:
            text/html:
              schema: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /assets/{name}:
    get:
      summary: A script, style or icon of the live view. It holds nothing of the robot.
      security: []
      parameters:
        - {name: name, in: path, required: true, schema: {type: string}}
      responses:
        "200": {description: The file.}
        default: {$ref: "#/components/responses/Error"}
  /view/state:
    get:
      summary: The live state and the route, worded for the live view.
      responses:
        "200":
          description: The state.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Error"}
  /view/frame:
    get:
      summary: The next frame, drawn for the live view. At most five are drawn a second.
      responses:
        "200":
          description: The picture, the map's cells and the summary.
          content:
            application/json:
              schema: {type: object}
        "204": {description: No frame came within 3 s.}
        default: {$ref: "#/components/responses/Error"}
  /view/floor:
    get:
      summary: The known floor, with the way driven and the day's changes, drawn for the live view.
      responses:
        "200":
          description: The floor.
          content:
            application/json:
              schema: {type: object}
        "204": {description: No place has been seen yet.}
        default: {$ref: "#/components/responses/Error"}
  /view/journal:
    get:
      summary: The events of the last 24 hours, worded for the live view.
      parameters:
        - {name: after, in: query, description: Only those with a higher number., schema: {type: integer, minimum: 0}}
        - {name: run, in: query, description: "The run that gave that number. Another sends all.", schema: {type: integer}}
      responses:
        "200":
          description: The sidecar's run, and the lines, oldest first.
          content:
            application/json:
              schema: {type: object}
        default: {$ref: "#/components/responses/Error"}
  /view/window:
    get:
      summary: A line for each snapshot of the window.
      responses:
        "200":
          description: The lines, newest first.
          content:
            application/json:
              schema: {type: array, items: {type: object}}
        default: {$ref: "#/components/responses/Error"}
  /healthz:
    get:
      summary: Whether the sidecar is up. It succeeds whatever the camera's condition.
      security: []
      responses:
        "200":
          description: It is up.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Health"}
  /metrics:
    get:
      summary: Prometheus metrics.
      security: []
      responses:
        "200":
          description: The text format.
          content:
            text/plain:
              schema: {type: string}
  /openapi.yaml:
    get:
      summary: This file.
      responses:
        "200":
          description: The description.
          content:
            application/yaml:
              schema: {type: object}
        default: {$ref: "#/components/responses/Error"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The content of the state folder's file `token`.}

  responses:
    Snapshot:
      description: The snapshot.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Snapshot"}
    Error:
      description: "400 bad request, 401 no token, 403 borrowed host name, 404, 405, 409, 413 too large, 429 too many streams, or 500."
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Error"}

  schemas:
    Error:
      type: object
      properties:
        error: {type: string, description: The cause and the mend.}
    Health:
      type: object
      properties:
        sidecar: {type: string, enum: [up]}
        depth: {$ref: "#/components/schemas/Condition"}
    Condition:
      type: string
      enum: [fresh, camera stale, camera frozen, no frame yet, sidecar down, redis unreachable, no such entity, entity shared]
    Source:
      type: object
      description: A sensor's counts.
      properties:
        received: {type: integer}
        dropped: {type: integer}
        refused: {type: integer}
        lag: {type: number, description: How much longer the last reading took than its sender's promptest.}
        frozen: {type: boolean, description: Its stamps stand still.}
        problem: {type: string}
    Origin:
      type: string
      enum: [camera, recording, simulator]
    Pose:
      type: object
      properties:
        x: {type: number}
        "y": {type: number}
        theta: {type: number, description: Radians counter-clockwise from the map's x axis.}
        z: {type: number}
        pitch: {type: number, description: "Radians, positive with the nose down."}
        roll: {type: number, description: "Radians, positive with the right side down."}
    Report:
      type: object
      description: Every field is optional, and one left out is unchanged.
      additionalProperties: false
      properties:
        pose: {$ref: "#/components/schemas/Pose", description: The base on the map. It may jump.}
        odom: {$ref: "#/components/schemas/Pose", description: The base by odometry.}
        time: {type: number, description: "When it was true, in Unix seconds on the sender's clock. Without it, when it arrives."}
        map: {type: string, maxLength: 1000, description: "The name of the map that the pose is on, such as a storey's."}
        of_camera: {type: boolean, description: "The poses are the main camera's, and not the base's."}
        waypoint:
          description: A stop's id or name.
          oneOf: [{type: string, maxLength: 1000}, {type: number}]
        status: {type: string, maxLength: 1000}
        progress: {type: number, minimum: 0, maximum: 1}
        decision: {type: string, maxLength: 1000}
        clear_blind: {type: boolean, description: A person's word that nothing remains in the blind stretch.}
        rewound: {type: boolean, description: "A recording starts again, and what it showed is forgotten. Only with the origin `recording`."}
        by_agent: {type: boolean, description: "The agent's own claim, which confirms nothing."}
        origin: {$ref: "#/components/schemas/Origin"}
    SnapshotRequest:
      type: object
      additionalProperties: false
      properties:
        note: {type: string}
        trigger: {type: string}
        importance: {type: number, minimum: 0, maximum: 1}
        data: {description: "Any JSON of your own. It is given back with secrets redacted, and never put into a block."}
    Saved:
      type: object
      properties:
        id: {type: string}
        warnings: {type: array, items: {type: string}, description: Why Redis does not have it yet.}
    Snapshot:
      type: object
      properties:
        version: {type: integer, description: The record's format.}
        id: {type: string}
        counter: {type: integer, description: Orders records. It may grow by more than one.}
        kind: {type: string, enum: [compaction, requested, checkpoint, routine]}
        timestamp: {type: string, format: date-time, description: On its writer's clock.}
        age: {type: number}
        conversation: {type: string}
        agent: {type: string, description: The sub-agent's id.}
        trigger: {type: string}
        project: {type: string}
        importance: {type: number}
        note: {type: string}
        live: {$ref: "#/components/schemas/State"}
        memory: {type: object, description: "The conversation's rules, decisions, tasks and plan: see docs/hooks.md."}
        data: {}
    State:
      type: object
      description: >
        The summary of docs/summary.md and what the robot reported. Unless the condition is fresh,
        the summary's fields say that the way is unknown, and the camera's last word is in last_seen.
      properties:
        timestamp: {type: string, format: date-time}
        summary: {type: string, maxLength: 200}
        decision: {type: string, enum: [proceed forward, slow down, turn left, turn right, stop]}
        pose:
          type: object
          properties: {x: {type: number}, "y": {type: number}, theta: {type: number}, frame: {type: string, enum: [map, odom, estimated]}}
        ahead: {$ref: "#/components/schemas/Ahead"}
        around:
          type: object
          properties:
            left: {$ref: "#/components/schemas/Clearance"}
            right: {$ref: "#/components/schemas/Clearance"}
            behind: {$ref: "#/components/schemas/Clearance"}
            can_turn: {type: string, enum: ["yes", "no", unknown]}
        outlook: {type: object, description: "For the double check alone: how far the floor is free all round, and how well the robot's motion is known."}
        totals: {type: object, description: "Counts over all runs: events, driven (metres), stops, drops, blockages, blocked (seconds), outages and starts."}
        doorways: {type: array, items: {type: object, properties: {bearing: {type: number}, distance: {type: number}, width: {type: number}, fits: {type: boolean}}}}
        obstacles: {type: array, maxItems: 8, items: {$ref: "#/components/schemas/Obstacle"}}
        gaps: {type: array, items: {type: object, properties: {bearing: {type: number}, width: {type: number}, distance: {type: number}}}}
        steer: {type: object, properties: {bearing: {type: number}, distance: {type: number}}}
        floor:
          type: object
          properties: {source: {type: string, enum: [fitted, mount, none]}, height: {type: number}, pitch: {type: number}, roll: {type: number}, confirmed: {type: boolean}}
        route:
          type: object
          properties: {waypoint: {type: string}, name: {type: string}, between: {type: boolean}, next: {type: string}, next_name: {type: string}, distance: {type: number}, bearing: {type: number}, progress: {type: number}}
        entity: {type: string}
        condition: {$ref: "#/components/schemas/Condition"}
        stale: {type: boolean}
        detail: {type: string, description: "The cause and the mend, where they are known."}
        entities: {type: array, items: {type: string}}
        age: {type: number, description: Of the camera's last word.}
        stale_after: {type: number}
        last_seen: {type: object, description: A summary.}
        origin: {$ref: "#/components/schemas/Origin"}
        source: {$ref: "#/components/schemas/Source"}
        sensors:
          type: array
          description: The main camera, named main, and the further sensors, if there are any. The state is fresh while one is.
          items:
            type: object
            properties:
              name: {type: string}
              condition: {$ref: "#/components/schemas/Condition"}
              age: {type: number}
              stale_after: {type: number}
              source: {$ref: "#/components/schemas/Source"}
        robot:
          type: object
          description: The reported waypoint, progress, status, decision, pose and odom.
          additionalProperties: {$ref: "#/components/schemas/Fact"}
        via: {type: string, enum: [socket, service, redis]}
    Ahead:
      type: object
      properties:
        free: {type: number}
        until: {type: string, enum: [obstacle, drop, unknown, range]}
        blind: {type: number}
        slope: {type: number, description: "Degrees, positive uphill."}
        obstacle_id: {type: integer, description: "The id of the listed obstacle that ends the way, if one does."}
    Clearance:
      type: object
      properties:
        free: {type: number}
        until: {type: string, enum: [obstacle, drop, unknown, range]}
    Obstacle:
      type: object
      properties:
        id: {type: integer}
        direction: {type: string, enum: [ahead, left, right]}
        distance: {type: number}
        bearing: {type: number}
        width: {type: number}
        height: {type: number}
        type: {type: string, enum: [object, wall, low, overhang, drop, unknown]}
        motion: {type: string, enum: [approaching, moving]}
        speed: {type: number}
        person_sized: {type: boolean}
        remembered: {type: boolean}
        age: {type: number}
    Fact:
      type: object
      properties:
        value: {}
        age: {type: number}
        by_agent: {type: boolean}
        origin: {$ref: "#/components/schemas/Origin"}
        late: {type: boolean, description: "It was over 3 s on its way, and confirms nothing."}
        confirms: {type: boolean, description: It is the robot's own recent word.}
    Event:
      type: object
      properties:
        number: {type: integer}
        time: {type: string, format: date-time}
        age: {type: number}
        kind:
          type: string
          enum: [appeared, cleared, drop found, blocked, unblocked, waypoint reached, status, decision, pose lost, pose back, relocalised, other map,
                 camera stale, camera frozen, camera back, sidecar started, sidecar stopped]
        place: {$ref: "#/components/schemas/Place"}
        duration: {type: number, description: "Seconds, in the event that ends a blockage or an outage."}
        text: {type: string, description: The status or decision.}
        sensor: {type: string, description: Left out for the main camera.}
        jump: {type: number, description: Metres by which a relocalisation moved the robot.}
        obstacle: {$ref: "#/components/schemas/Obstacle"}
        waypoint: {type: string}
        name: {type: string}
        origin: {$ref: "#/components/schemas/Origin"}
    Place:
      type: object
      properties: {x: {type: number}, "y": {type: number}, frame: {type: string, enum: [map, odom, estimated]}}
    Look:
      allOf:
        - {$ref: "#/components/schemas/State"}
        - type: object
          properties:
            people:
              type: array
              description: What is person-sized, nearest first. Left out unless depth is fresh.
              items: {type: object, properties: {distance: {type: number}, bearing: {type: number}, moving: {type: boolean}, in_view: {type: boolean}}}
            answer: {type: string}
    Bearing:
      type: object
      properties:
        bearing: {type: number}
        free: {type: number, description: "Metres from the robot's front, once it had turned."}
        until: {type: string, enum: [obstacle, drop, unknown, range]}
        age: {type: number, description: Seconds since the oldest part of that was seen.}
        remembered: {type: object, description: "The same three by older floor, if that says more. It is history."}
        answer: {type: string}
    Way:
      type: object
      description: Lengths are in metres. A blocked way is described as it would be without what blocks it.
      properties:
        to: {type: string}
        state: {type: string, enum: [open, blocked, unknown], description: Open means that all of it was free when it was last seen.}
        length: {type: number}
        unseen: {type: number, description: The part that has never been seen.}
        remembered: {type: number, description: The part that has not been seen in the last 10 s.}
        age: {type: number, description: Seconds since its oldest part was seen.}
        narrowest: {type: number, maximum: 3}
        points: {type: array, items: {$ref: "#/components/schemas/Place"}}
        blocked_by: {$ref: "#/components/schemas/Blocker"}
        passes: {$ref: "#/components/schemas/Blocker"}
        detour: {type: number, description: The length of a way round that leads over unseen floor.}
        answer: {type: string}
    Blocker:
      type: object
      properties:
        type: {type: string, enum: [object, drop, unknown]}
        person_sized: {type: boolean}
        place: {$ref: "#/components/schemas/Place"}
        distance: {type: number, description: Along the way.}
        height: {type: number}
        age: {type: number}
        appeared: {type: string, format: date-time, description: "When it was first seen, if it is a change."}
    Change:
      type: object
      properties:
        kind: {type: string, enum: [appeared, cleared]}
        place: {$ref: "#/components/schemas/Place"}
        width: {type: number}
        height: {type: number, description: "Up to the robot's, and 0 if only a lidar saw it."}
        person_sized: {type: boolean}
        waypoint: {type: string, description: The nearest stop.}
        name: {type: string}
        after: {type: string, format: date-time, description: When the place was last seen as it was.}
        before: {type: string, format: date-time, description: When it was first seen as it is.}
        map: {type: string}
        elsewhere: {type: boolean, description: The robot is now on another storey or map.}
    Raster:
      type: object
      properties:
        frame: {type: string, enum: [map, odom, estimated]}
        map: {type: string}
        origin: {type: array, items: {type: number}, description: The least x and y.}
        cell_size: {type: number}
        columns: {type: integer}
        rows: {type: integer}
        runs:
          type: array
          items: {type: integer}
          description: The cells, row by row from the origin, as pairs of a kind and a count. Kinds are 0 unknown, 1 free, 2 obstacle, 3 drop and 4 void.
        trail: {type: array, items: {type: array, items: {type: number}}, description: "The way driven, as x and y."}
        stops: {type: array, items: {type: object}}
        changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
