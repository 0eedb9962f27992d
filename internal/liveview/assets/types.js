// The sidecar's answers, as far as the page reads them. Lengths are in metres, angles in degrees
// and positive to the left, and times in seconds.

/**
 * @typedef {{distance: number, bearing: number}} Polar
 * @typedef {Polar & {id: number, type: string, direction: string, motion?: string, remembered?: boolean}} Obstacle
 * @typedef {Polar & {width: number}} Gap
 *
 * @typedef {object} Summary
 * @property {{free: number, until: string, blind?: number}} ahead
 * @property {Obstacle[]} obstacles
 * @property {Gap[]} gaps
 * @property {Polar} [steer]
 * @property {{source: string, height: number, pitch: number, roll: number}} floor
 * @property {{next?: string}} [route]
 *
 * @typedef {object} Class
 * @property {string} name
 * @property {string} colour
 * @property {[number, number, number][]} runs cells of the map: row, first column, count
 *
 * @typedef {object} Frame
 * @property {string} image a data URL
 * @property {Class[]} classes
 * @property {number} cell
 * @property {number} robot_width
 * @property {number} range
 * @property {Summary} summary
 *
 * @typedef {object} Stop
 * @property {string} id
 * @property {string} name
 * @property {boolean} current
 * @property {{x: number, y: number}} [place] forward and left of the robot
 *
 * @typedef {{name: string, value: string, age: string, fresh: boolean}} Source
 *
 * @typedef {object} State
 * @property {string} entity
 * @property {string} condition
 * @property {string} trouble
 * @property {string} stand_in
 * @property {number} fresh_for how long this answer may be shown as the present
 * @property {number} stale_after
 * @property {string} sentence
 * @property {string} decision
 * @property {Source[]} sources
 * @property {Stop[]} route
 * @property {{text: string, age: string}[]} events
 *
 * @typedef {{id: string, kind: string, age: string, sentence: string}} Saved
 * @typedef {{changes: {what: string, was?: string, now?: string}[]}} Diff
 */

export {};
