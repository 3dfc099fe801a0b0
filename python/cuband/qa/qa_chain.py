# SPDX-License-Identifier: GPL-3.0-or-later
"""The chain, and the stages that exist only in one."""

import definitions
import harness
import numpy as np
import pmt
from gnuradio import analog, cuband, gr_unittest
from gnuradio.cuband import stage
from harness import after_items, random_splits, run

REAL, COMPLEX = np.float32, np.complex64


def fm_demod(x):
    return np.angle(x * np.append(0, x[:-1]).conj()) * (np.arange(len(x)) > 0)


class qa_chain(harness.TestCase):
    def check(self, make, define, takes=COMPLEX, gives=COMPLEX):
        """On one channel and on several, in random batches."""
        for width, count in ((1, 150_001), (5, 20_001)):
            x = self.noise(width * count, takes).reshape(count, width)
            form = "f32" if takes == REAL else "cf32"
            block = cuband.chain(
                [make()],
                channels=width,
                vector_input=True,
                vector_output=True,
                input_format=form,
            )
            y = run(
                block, x.squeeze(), gives, pauses=random_splits(block, count, self.rng)
            ).data
            want = np.stack(
                [define(c.astype(np.result_type(c, float))) for c in x.T], axis=1
            )
            self.assert_close(y, want.squeeze())

    def test_pointwise_stages(self):
        def shifted(x):
            return x * np.exp(2j * np.pi * -0.1234567 * np.arange(len(x)))

        self.check(lambda: stage.frequency_shift(1e7, -1234567), shifted)
        self.check(lambda: stage.gain(-3), lambda x: -3 * x)
        self.check(lambda: stage.gain(0.5), lambda x: x / 2, REAL, REAL)
        self.check(stage.magnitude, np.abs, gives=REAL)
        self.check(stage.power, lambda x: np.abs(x) ** 2, gives=REAL)
        self.check(lambda: stage.fm_demod(-2.5), lambda x: -2.5 * fm_demod(x), gives=REAL)

    def test_recursive_stages(self):
        def envelope(x):
            return np.abs(x) - definitions.one_pole(1e-3 * np.abs(x), 1 - 1e-3)

        def squelched(x):
            return x * (definitions.one_pole(0.1 * np.abs(x) ** 2, 0.9) >= 10**0.3)

        self.check(stage.am_demod, envelope, gives=REAL)
        self.check(lambda: stage.fm_mod(0.7), lambda x: np.exp(0.7j * np.cumsum(x)), REAL)
        self.check(lambda: stage.squelch(3, 0.1), squelched)

    def test_light_stages_equal_the_stock_blocks(self):
        for ours, theirs, takes, gives in (
            (stage.fm_demod(2), analog.quadrature_demod_cf(2), COMPLEX, REAL),
            (stage.deemphasis(48e3, 50e-6), analog.fm_deemph(48e3, 50e-6), REAL, REAL),
            (
                stage.squelch(3, 0.1),
                analog.pwr_squelch_cc(3, 0.1, 0, False),
                COMPLEX,
                COMPLEX,
            ),
            (stage.fm_mod(0.1), analog.frequency_modulator_fc(0.1), REAL, COMPLEX),
        ):
            x = self.noise(100 if ours.name() == "fm_mod" else 20_000, takes)
            x[50:53] = 0
            block = cuband.chain([ours], input_format="f32" if takes == REAL else "cf32")
            y = run(block, x, gives, pauses=random_splits(block, len(x), self.rng)).data
            self.assert_close(y, run(theirs, x, gives).data)

    def test_a_nan_does_not_stay_in_the_state(self):
        x = self.noise(5000, REAL)
        x[100] = np.nan
        for each, gives in ((stage.deemphasis(48e3), REAL), (stage.fm_mod(1), COMPLEX)):
            self.assertTrue(
                np.isfinite(
                    run(cuband.chain([each], input_format="f32"), x, gives).data
                ).all()
            )

    def test_pack_rounds_and_saturates(self):
        parts = np.array([0, 0.5, -0.5, 1, -1, 7, -7, np.nan, np.inf, 1.6 / 128], REAL)
        for form, dtype, full in (
            ("cs16", np.int16, 32768),
            ("cs8", np.int8, 128),
            ("s16", np.int16, 32768),
        ):
            block = cuband.chain(
                [stage.pack(form)], input_format="f32" if form == "s16" else "cf32"
            )
            y = run(
                block, parts if form == "s16" else parts.view(COMPLEX), dtype
            ).data.ravel()
            want = np.clip(
                np.round(np.nan_to_num(parts.astype(float), posinf=9) * full),
                -full,
                full - 1,
            )
            np.testing.assert_array_equal(y, want)

    def test_a_receiver_takes_one_trip(self):
        items, h = harness.random_items("cs16", 400_000, self.rng), self.noise(700, REAL)
        split = stage.channelizer(10, oversample=2, select=[1, 7, 3])
        block = cuband.chain(
            [split, stage.power(), stage.fft_filter(4, h), stage.resampler(3, 2, h[:30])],
            input_format="cs16",
        )
        result = run(
            block,
            items,
            REAL,
            tags=[harness.make_tag(200_000)],
            pauses=random_splits(block, len(items), self.rng),
        )
        x = harness.unpacked(items, "cs16")
        for port, k in enumerate([1, 7, 3]):
            power = np.abs(definitions.channel(x, split.taps(), 10, 5, k)) ** 2
            self.assert_close(
                result.ports[port],
                definitions.resample(definitions.fir(power, h, 4), h[:30], 3, 2),
            )
            self.assertEqual(result.tag_offsets(port), [15_000])
        stats = block.stats()
        self.assertEqual(
            (stats["bytes_up"], stats["bytes_down"]), (items.nbytes, result.data.nbytes)
        )

    def test_transforms_run_on_every_channel(self):
        x, h = self.noise(50_000), self.noise(20, REAL)
        channels = definitions.channelize(x, h, 3, 3).T
        spectra = np.hstack([definitions.power_spectra(c, 32, 5, 8) for c in channels])
        transforms = np.hstack(
            [np.fft.fft(c[: len(c) // 7 * 7].reshape(-1, 7)) for c in channels]
        )
        for last, want, gives in (
            (stage.spectrum(32, 5, 8, decibels=False), spectra, REAL),
            (stage.fft(7), transforms, COMPLEX),
        ):
            block = cuband.chain([stage.channelizer(3, h), last])
            self.assert_close(
                run(block, x, gives, pauses=random_splits(block, len(x), self.rng)).data,
                want,
            )

    def test_setters_work_while_running(self):
        gain, shift, mute = (
            stage.gain(1),
            stage.frequency_shift(1, 0.01),
            stage.squelch(-99, 1),
        )
        block = cuband.chain([shift, gain, mute])
        changes = {
            1003: lambda: gain.set_factor(2),
            2007: lambda: shift.set_frequency(-0.2),
            3000: lambda: mute.set_threshold(20),
        }
        pauses = {at: after_items(block, at, change) for at, change in changes.items()}
        y = run(block, np.ones(4000, COMPLEX), pauses=pauses).data
        turns = np.append(0, np.cumsum(np.repeat([0.01, -0.2], [2007, 1992])))
        self.assert_close(
            y, np.repeat([1, 2, 0], [1003, 1997, 1000]) * np.exp(2j * np.pi * turns)
        )

    def test_a_retune_is_tagged_at_the_end_of_the_chain(self):
        tuners = stage.tuner_bank(1e6, [0, 1e5], 10)
        block = cuband.chain([tuners, stage.fm_demod(), stage.fft_filter(4, [1])])

        def retune():
            block.to_basic_block()._post(
                pmt.intern("command"), pmt.to_pmt({"channel": 1, "freq": 5})
            )
            harness.wait_until(lambda: tuners.frequencies() == [0, 5])

        result = run(
            block,
            self.noise(20_000),
            REAL,
            pauses={8000: after_items(block, 8000, retune)},
        )
        self.assertEqual((result.tag_offsets(0), result.tag_offsets(1)), ([], [200]))

    def test_mismatches_name_both_stages(self):
        used = stage.gain(1)
        for stages, message in (
            (
                [stage.fm_demod(), stage.power()],
                r"power \(stage 2\) cannot follow fm_demod .*f32: it takes cf32",
            ),
            (
                [stage.channelizer(8), stage.synthesizer(4)],
                r"synthesizer .* channelizer .* 8 channels.*takes 4 channels",
            ),
            (
                [stage.channelizer(8), stage.matrix_multiply([[1]])],
                r"matrix_multiply .* channelizer",
            ),
            (
                [stage.fft(8), stage.fft(4)],
                r"fft \(stage 2\) .* vectors of 8 .* vectors of 4",
            ),
            ([stage.pack("cs8"), stage.gain(1)], "gain .* pack .* cs8"),
            ([stage.fm_mod(1)], "fm_mod .* cannot follow the input"),
            (
                [
                    stage.tuner_bank(1e6, [0], 10),
                    stage.fm_demod(),
                    stage.deemphasis(48e3),
                ],
                r"deemphasis \(stage 3\) is 48000; it must be 100000, .* tuner_bank",
            ),
            ([used, used], "already in use"),
            ([None], "stage 1 is missing"),
            ([], "number of stages is 0"),
        ):
            with self.assertRaisesRegex(ValueError, message):
                cuband.chain(stages)

    def test_bad_parameters(self):
        for make, message in (
            (lambda: stage.gain(np.inf), "factor is inf"),
            (lambda: stage.squelch(0, 0), "alpha is 0"),
            (lambda: stage.deemphasis(48e3, 0), "tau is 0"),
            (lambda: stage.frequency_shift(-1, 0), "sample_rate is -1"),
            (lambda: stage.pack("cu8"), 'format is "cu8"; it must be cs16, cs8 or s16'),
        ):
            with self.assertRaisesRegex(ValueError, message):
                make()


if __name__ == "__main__":
    gr_unittest.run(qa_chain)
