# SPDX-License-Identifier: GPL-3.0-or-later
"""The search, with its defaults, on off-air recordings with model-labelled signals.

CUBAND_RECORDINGS names their folder. They belong to others and are not in the project.
"""

import json

import harness
from gnuradio import cuband, gr, gr_unittest
from gnuradio.cuband.scene import Box

WANDERS = "over a few kHz"
# What the labels leave out, model-labelled: the offset in kHz, and a burst's start in s.
UNLABELLED = {
    "wmbus": [
        (-332.2, None),  # steady spurs, beside those that the index lists
        (-99.8, None),
        (438.4, None),
        (744.3, None),
        (762.2, None),
        (689.0, WANDERS),  # a weak carrier
        (214, 0.1318),  # a click of two frames
        (594, 0.4618),  # a short burst beside the second telegram
        (-65, 0.4828),  # two like bursts of 0.4 ms, at three times the noise
        (-65, 0.6415),
        (400, 0.5238),  # one of 0.3 ms, at twice the noise
    ],
    "enocean": [(1700, None), (-1700, None)],  # the spur of its notes, and its image
    "lucky7": [(19.7, None)],  # the spur of its notes
}


def is_among(message, named):
    rate, width = message["sample_rate"], message["bandwidth"]
    centre = message["center_frequency"] - message["tuned_frequency"]

    def fits(when):
        if when is None or when == WANDERS:
            return width < (6e3 if when else rate / 1000)
        return abs(message["start_sample"] / rate - when) < 1e-3

    return any(
        abs(centre - 1e3 * kilohertz) < max(width / 2, 200) and fits(when)
        for kilohertz, when in named
    )


def scan(path):
    source, inbox = cuband.recording_source(path), harness.Inbox()
    search = cuband.wideband_search(
        source.sample_rate(), input_format=source.output_format()
    )
    flowgraph = gr.top_block()
    flowgraph.connect(source, search)
    flowgraph.msg_connect(search, "detections", inbox, "in")
    harness.finish(flowgraph)
    return [message for message in inbox.messages if message["final"]]


def label_box(label, rate):
    return Box(
        label["start_s"] * rate,
        label["end_s"] * rate,
        label["low_hz"] / rate,
        label["high_hz"] / rate,
    )


def mostly_within(box, label):
    seconds = min(box.end, label.end) - max(box.start, label.start)
    hertz = min(box.high, label.high) - max(box.low, label.low)
    return seconds > (box.end - box.start) / 2 and hertz > (box.high - box.low) / 2


class qa_search_recordings(harness.TestCase):
    def score(self, entry):
        """Return the required signals found, missed, their detections, and the others."""
        rate, messages = entry["sample_rate_hz"], scan(self.recording(entry["file"]))
        boxes = [Box.of_detection(message) for message in messages]
        labels = [label_box(label, rate) for label in entry["signals"]]
        required = [b for b, label in zip(labels, entry["signals"]) if label["required"]]
        found = sum(any(box.finds(label) for box in boxes) for label in required)
        detections = sum(
            any(box.finds(label) or mostly_within(box, label) for label in required)
            for box in boxes
        )
        spurs = [spur["offset_hz"] / rate for spur in entry.get("spurs", [])]
        others = [
            message
            for message, box in zip(messages, boxes)
            if not any(box.finds(label) or mostly_within(box, label) for label in labels)
            and not any(box.low - 1e-3 < spur < box.high + 1e-3 for spur in spurs)
        ]
        return found, len(required) - found, detections, others

    def test_the_required_signals_are_found_once(self):
        totals = [0, 0, 0]
        for entry in json.loads(self.recording("index.json").read_text())["recordings"]:
            *counts, others = self.score(entry)
            totals = [total + count for total, count in zip(totals, counts)]
            if entry["labels_cover_all_visible_signals"]:
                print(
                    entry["file"],
                    "found, missed, detections:",
                    counts,
                    "others:",
                    len(others),
                )
                named = UNLABELLED.get(entry["file"].partition("_")[0], [])
                self.assertEqual([m for m in others if not is_among(m, named)], [])
        found, missed, detections = totals
        print("in all:", totals)
        self.assertEqual(missed, 0)
        self.assertLessEqual(detections, 1.2 * found)

    def strong_signals(self, name):
        """Of a file in the folder of samples: all but spurs and faint ones."""
        found = scan(self.recording(f"../samples/{name}"))
        return [m for m in found if m["snr_db"] > 15 and m["bandwidth"] > 100]

    def test_an_overdriven_fsk_transmission_is_one_signal(self):
        (found,) = self.strong_signals("doorbell_868.3M_250k.cu8")
        self.assertAlmostEqual(found["start_sample"] / 250e3, 0.30, delta=0.01)
        self.assertAlmostEqual(found["length"] / 250e3, 1.21, delta=0.02)
        self.assertLess(found["low_frequency"] - found["tuned_frequency"], -60e3)
        self.assertGreater(found["high_frequency"] - found["tuned_frequency"], 37e3)

    def test_a_burst_of_lines_is_one_signal(self):
        found = self.strong_signals("tyre_sensor_433.92M_250k.cu8")
        starts = sorted(round(message["start_sample"] / 250e3, 2) for message in found)
        self.assertEqual(starts, [0.29, 0.44, 0.55, 0.71])

    def test_a_satellite_that_is_always_on(self):
        (found,) = (m for m in self.strong_signals("meteor.wav") if m["bandwidth"] > 1e4)
        self.assertAlmostEqual(found["bandwidth"], 96e3, delta=5e3)
        self.assertAlmostEqual(found["snr_db"], 22, delta=1.5)

    def test_an_lte_carrier_and_the_burst_on_it(self):
        found = scan(self.recording("lte_downlink_1815.3M_19200k.cs8"))
        burst, carrier = sorted(
            (m for m in found if m["bandwidth"] > 5e3), key=lambda m: m["bandwidth"]
        )
        self.assertAlmostEqual(carrier["bandwidth"], 18e6, delta=0.5e6)
        self.assertEqual(carrier["length"], 1_536_000)
        self.assertAlmostEqual(burst["center_frequency"], 1822.3e6, delta=0.2e6)
        self.assertEqual(len(found), 5)  # with the three spurs of its notes

    def test_both_meter_telegrams(self):
        name = "wmbus_two_meters_868.95M_1600k.cu8"
        strong = [
            m
            for m in scan(self.recording(name))
            if m["snr_db"] > 15 and m["bandwidth"] > 1e5
        ]
        starts = [round(message["start_sample"] / 1.6e6, 3) for message in strong]
        self.assertEqual(starts, [0.239, 0.456])


if __name__ == "__main__":
    gr_unittest.run(qa_search_recordings)
