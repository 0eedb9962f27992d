// The sidecar's answers, as far as the page reads them. Lengths are in metres, angles in degrees
// and positive to the left, and times in seconds.

/**
 * @typedef {[number, number]} Pair x and y, or forward and left of the robot's front edge
 * @typedef {{distance: number, bearing: number}} Polar
 * @typedef {Polar & {width: number}} Gap
 * @typedef {{x: number, y: number, frame: string}} Place
 * @typedef {Place & {theta: number}} Pose of the base, with theta in radians
 *
 * @typedef {object} Summary
 * @property {string} summary the sentence
 * @property {string} decision
 * @property {Pose} [pose]
 * @property {{free: number, until: string, blind?: number}} ahead
 * @property {Polar[]} obstacles
 * @property {Gap[]} gaps
 * @property {Polar} [steer]
 * @property {{source: string, height: number, pitch: number, roll: number}} floor
 *
 * @typedef {{image: string, origin: Pair, cell: number, columns: number, rows: number}} Cells
 * @typedef {{words: string, at: Pair, pixel: Pair, in_view: boolean, ends_way: boolean}} Told a thing in the sentence
 *
 * @typedef {object} Frame
 * @property {number} fresh_for how long this answer may be shown as the present
 * @property {string} [image] a data URL
 * @property {Pair} size of the image
 * @property {{name: string, colour: string}[]} legend
 * @property {Cells} cells
 * @property {Pair[]} path
 * @property {Told[]} told
 * @property {{width: number, length: number, front: number}} robot
 * @property {number} range
 * @property {Summary} summary
 *
 * @typedef {object} Floor
 * @property {string} frame
 * @property {Cells} cells
 * @property {Pair[]} known two opposite corners
 * @property {Pair[]} trail
 * @property {{kind: string, at: Pair, width: number, time: string}[]} changes
 *
 * @typedef {{id: string, name: string, at?: Pair, reached: boolean, next: boolean, claimed: boolean}} Stop
 * @typedef {{name: string, value: string, age: string, fresh: boolean}} Source
 *
 * @typedef {object} State
 * @property {string} entity
 * @property {string} condition
 * @property {string} trouble
 * @property {string} stand_in
 * @property {number} fresh_for
 * @property {string} sentence
 * @property {string} decision
 * @property {string} position
 * @property {Pose} [pose]
 * @property {Source[]} sources
 * @property {Stop[]} route
 *
 * @typedef {{number: number, time: string, shown_for: number, text: string, topic: string, trouble: boolean, place?: Place}} Entry
 * @typedef {{run: number, entries: Entry[]}} Journal
 * @typedef {{id: string, kind: string, note?: string, age: string, sentence: string}} Saved
 * @typedef {{changes: {what: string, was?: string, now?: string}[]}} Diff
 */

export {};
