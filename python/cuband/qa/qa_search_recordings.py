# SPDX-License-Identifier: GPL-3.0-or-later
"""The search, with its defaults, on off-air recordings with model-labelled signals.

CUBAND_RECORDINGS names their folder. They belong to others and are not in the project.
"""

import json

import harness
from gnuradio import cuband, gr, gr_unittest
from gnuradio.cuband.scene import Box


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
                # What the labels leave out is faint: receiver spurs, for the most part.
                self.assertLess(max((m["snr_db"] for m in others), default=0), 18, others)
                self.assertLessEqual(len(others), 10)
        found, missed, detections = totals
        print("in all:", totals)
        self.assertGreaterEqual(found, 0.95 * (found + missed))
        self.assertLessEqual(detections, 1.2 * found)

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
