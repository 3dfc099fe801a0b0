// SPDX-License-Identifier: GPL-3.0-or-later
#pragma once

#include <gnuradio/cuband/stage.h>

#include <atomic>
#include <optional>

namespace gr::cuband::stage
{

/// The base of the stages that turn each sample into one other, on every channel alike.
/// They are too light to pay for a transfer, and so exist only inside chains.
class CUBAND_API light_stage : public basic_stage
{
public:
    std::string name() const override { return d_name; }
    bool takes_real_samples() const override { return d_takes != takes::complex; }
    std::size_t input_width() const override { return 0; }
    stage_geometry geometry(const stream_format& input) const override;

protected:
    enum class takes { complex, real, both };

    /// Without \p gives, the output has the input's type.
    light_stage(std::string name, takes input, std::optional<sample_type> gives,
                double input_rate = 0);

    /// The parameter that can change while running, from the next batch on.
    const std::shared_ptr<std::atomic<double>> d_live =
        std::make_shared<std::atomic<double>>();

private:
    std::string d_name;
    takes d_takes;
    std::optional<sample_type> d_gives;
    double d_input_rate;
};

/// y[n] = x[n] exp(2 pi j frequency n / sample_rate), with an oscillator that never
/// drifts.
class CUBAND_API frequency_shift : public light_stage
{
public:
    frequency_shift(double sample_rate, double frequency);
    /// The phase runs on without a jump.
    void set_frequency(double frequency);
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    double d_sample_rate;
};

/// y = factor x, for real or complex samples.
class CUBAND_API gain : public light_stage
{
public:
    explicit gain(double factor);
    void set_factor(double factor);
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;
};

/// y = |x|.
class CUBAND_API magnitude : public light_stage
{
public:
    magnitude();
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;
};

/// y = |x|^2.
class CUBAND_API power : public light_stage
{
public:
    power();
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;
};

/// y[n] = gain arg(x[n] conj x[n-1]), as analog.quadrature_demod_cf.
class CUBAND_API fm_demod : public light_stage
{
public:
    explicit fm_demod(double gain = 1);
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;
};

/// y[n] = |x[n]| - c[n], where the carrier is c[n] = alpha |x[n]| + (1 - alpha) c[n-1].
class CUBAND_API am_demod : public light_stage
{
public:
    explicit am_demod(double alpha = 1e-3);
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    double d_alpha;
};

/// y[n] = exp(j sensitivity (x[0] + ... + x[n])), as analog.frequency_modulator_fc.
class CUBAND_API fm_mod : public light_stage
{
public:
    explicit fm_mod(double sensitivity);
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    double d_sensitivity;
};

/// The one-pole low-pass of analog.fm_deemph, on real samples.
class CUBAND_API deemphasis : public light_stage
{
public:
    explicit deemphasis(double sample_rate, double tau = 75e-6);
    stage_geometry geometry(const stream_format& input) const override;
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    double d_pole;
};

/// Gives zeros while p[n] = alpha |x[n]|^2 + (1 - alpha) p[n-1] is under the threshold,
/// as analog.pwr_squelch_cc does with no ramp and no gate.
class CUBAND_API squelch : public light_stage
{
public:
    explicit squelch(double threshold_db, double alpha = 1e-2);
    void set_threshold(double threshold_db);
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;

private:
    double d_alpha;
};

/// Rounds to "cs16", "cs8" or real "s16" with full scale 1.0, and saturates. NaN becomes
/// 0.
class CUBAND_API pack : public light_stage
{
public:
    explicit pack(const std::string& format);
    std::unique_ptr<stage_runner> make_runner(const stage_site& site) const override;
};

} // namespace gr::cuband::stage
