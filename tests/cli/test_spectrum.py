"""`undula spectrum` against scipy.signal and against tones of known frequency, amplitude and phase."""

import csv
import json
import wave

import h5py
import numpy as np
import pytest
from scipy import signal

WINDOWS = {
    "rectangular": "boxcar",
    "hann": "hann",
    "hamming": "hamming",
    "blackman": "blackman",
    "blackman-harris": "blackmanharris",
    "flat-top": "flattop",
}
RATE = 2500.0


def analysed(undula, samples, *flags):
    np.save(undula.folder / "x.npy", samples)
    words = ["spectrum", "x.npy", "--rate", str(RATE), "--json", "--out", "out", "--force", *map(str, flags)]
    return json.loads(undula(*words).stdout)


def noise(seed, shape, is_complex=False):
    random = np.random.default_rng(seed)
    return 3 + random.normal(size=shape) + (1j * random.normal(size=shape) if is_complex else 0)


def assert_round_off(found, expected, tolerance=1e-12):
    np.testing.assert_allclose(found, expected, rtol=0, atol=tolerance * np.abs(expected).max())


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize(
    ("count", "is_complex", "keep_mean"), [(1000, 0, 0), (997, 0, 1), (640, 1, 1), (75, 1, 0)]
)
def test_periodogram_matches_scipy(undula, device, window, count, is_complex, keep_mean):
    x = noise(count, count, is_complex)
    summary = analysed(undula, x, "--window", window, "--device", device, *["--keep-mean"] * keep_mean)
    assert summary["mean_removed"] == (not keep_mean)
    assert summary["channels"][0]["rms"] == pytest.approx(np.sqrt(np.mean(abs(x) ** 2)), rel=1e-14)

    options = {"detrend": not keep_mean and "constant", "return_onesided": not is_complex}
    frequency, density = signal.periodogram(x, RATE, WINDOWS[window], **options)
    _, power = signal.periodogram(x, RATE, WINDOWS[window], scaling="spectrum", **options)
    w = signal.get_window(WINDOWS[window], count)
    phasor = np.fft.fft(w * (x - (not keep_mean) * x.mean()))[: len(frequency)] / w.sum()
    if not is_complex:
        phasor[1 : (count + 1) // 2] *= 2
    order = np.argsort(frequency)
    with h5py.File(undula.folder / "out/result.h5") as file:
        table = {name: column[:] for name, column in file["spectrum"].items()}
    assert_round_off(table["frequency"], frequency[order])
    assert_round_off(table["density_1"], density[order])
    assert_round_off(table["power_1"], power[order])
    assert_round_off(table["amplitude_1"] * np.exp(1j * table["phase_1"]), phasor[order])


@pytest.mark.parametrize("seed", range(12))
def test_welch_and_spectrogram_match_scipy(undula, device, seed):
    random = np.random.default_rng(seed)
    is_complex, channels = seed % 3 == 0, 1 + seed % 4
    count = int(random.integers(2000, 1_500_000 if seed < 3 else 50_000))
    segment = int(random.integers(2, 1500))
    overlap = int(random.integers(segment * 3 // 4 + 1))
    window = list(WINDOWS)[seed % 6]
    x = noise(seed, (channels, count), is_complex)
    flags = ["--window", window, "--segment", segment, "--overlap", overlap, "--device", device]
    summary = analysed(undula, x if seed % 2 else x.T.copy(), "--method", "spectrogram", *flags)

    arguments = (x, RATE, WINDOWS[window], segment, overlap)
    frequency, times, frames = signal.spectrogram(*arguments, return_onesided=not is_complex)
    _, density = signal.welch(*arguments, return_onesided=not is_complex)
    order = np.argsort(frequency)
    assert summary["segments"] == len(times)
    with h5py.File(undula.folder / "out/result.h5") as file:
        assert_round_off(file["t"], times)
        assert_round_off(file["frequency"], frequency[order])
        for n in range(channels):
            assert_round_off(file[f"density_{n + 1}"], frames[n, order].T)
            assert_round_off(file[f"spectrum/density_{n + 1}"], density[n, order])
    assert analysed(undula, x, *flags)["channels"] == summary["channels"]


def test_welch_has_scipys_defaults_and_runs_in_f32(undula, device):
    x = noise(0, 10_000)
    analysed(undula, x, "--method", "welch", "--precision", "f32", "--device", device)
    table = np.loadtxt(undula.folder / "out/spectrum.csv", delimiter=",", skiprows=1)
    assert_round_off(table[:, 3], signal.welch(x, RATE)[1], 1e-6)


def test_f32_finds_a_small_tone_on_a_large_offset(undula, device):
    x = 101325 + 0.01 * np.cos(2 * np.pi * 62.3 * np.arange(5000) / RATE)
    peak = analysed(undula, x, "--precision", "f32", "--device", device)["channels"][0]["peaks"][0]
    assert (peak["frequency"], peak["amplitude"]) == pytest.approx((62.3, 0.01), rel=1e-5)


def test_threads_do_not_change_the_result(undula):
    x = noise(1, 700_000)
    one, three = (analysed(undula, x, "--segment", 100, "--threads", n, "--device", "cpu") for n in (1, 3))
    assert one["channels"] == three["channels"]


@pytest.mark.parametrize("window", WINDOWS)
@pytest.mark.parametrize("kind", ["real", "complex", "welch", "offset"])
def test_a_lone_tone_is_exact_anywhere(undula, window, kind):
    """Each channel has a tone, from one cycle in a segment up to half a bin below the Nyquist frequency."""
    random = np.random.default_rng(2)
    length = 201 if kind == "offset" else 200
    bins = np.concatenate([random.uniform(1, 6, 30), random.uniform(6, 95, 20), random.uniform(95, 99.5, 30)])
    bins = np.concatenate([bins, [1, 1.5, 2, 50, 50.5, 99, 99.5]])
    if kind == "complex":
        bins *= random.choice([-1, 1], len(bins))
    amplitudes, phases = random.uniform(0.1, 10, len(bins)), random.uniform(-3, 3, len(bins))
    n = np.arange(1000 if kind == "welch" else length)[:, None]
    x = amplitudes * np.exp(1j * (2 * np.pi * bins * n / length + phases))
    flags = ["--window", window, "--peaks", 1, "--axis", 0] + ["--segment", length] * (kind == "welch")
    summary = analysed(undula, x if kind == "complex" else x.real + 40 * (kind == "offset"), *flags)
    peaks = {
        key: [c["peaks"][0][key] for c in summary["channels"]] for key in ("frequency", "amplitude", "phase")
    }
    np.testing.assert_allclose(np.array(peaks["frequency"]) * length / RATE, bins, rtol=0, atol=1e-5)
    np.testing.assert_allclose(peaks["amplitude"], amplitudes, rtol=1e-4)
    np.testing.assert_allclose(peaks["phase"], phases, rtol=0, atol=1e-4)


@pytest.mark.parametrize("window", WINDOWS)
def test_tones_in_noise_come_largest_first(undula, window):
    """The weaker tone is on a bin and the stronger between two, so only refining puts them in order."""
    n = np.arange(4096)
    x = (
        np.cos(2 * np.pi * 300.5 * n / 4096)
        + 0.95 * np.sin(2 * np.pi * 1200 * n / 4096)
        + 0.01 * noise(3, 4096)
    )
    peaks = analysed(undula, x, "--window", window)["channels"][0]["peaks"]
    assert [p["frequency"] * 4096 / RATE for p in peaks[:2]] == pytest.approx([300.5, 1200], abs=0.01)
    assert [p["amplitude"] for p in peaks[:2]] == pytest.approx([1, 0.95], rel=2e-3)
    assert len(peaks) == 10
    assert peaks[2]["amplitude"] < 0.02


def test_peaks_depend_on_neither_the_other_channels_nor_the_device(undula, device):
    x = noise(5, (3, 1_000_000)) + 0.2 * np.cos(0.63 * np.arange(1_000_000))
    among = analysed(undula, x, "--segment", 256, "--device", device)["channels"][1]["peaks"]
    alone = analysed(undula, x, "--segment", 256, "--channels", 2, "--device", "cpu")["channels"][0]["peaks"]
    assert among[0] == pytest.approx(alone[0], rel=1e-8)


def test_a_burst_is_refined_though_most_segments_miss_it(undula):
    x = np.zeros(4_000_000)
    x[1024:3072] = np.cos(2 * np.pi * 20.3 * np.arange(2048) / 256)
    peak = analysed(undula, x, "--segment", 256, "--overlap", 0)["channels"][0]["peaks"][0]
    assert peak["frequency"] * 256 / RATE == pytest.approx(20.3, abs=1e-6)
    assert peak["amplitude"] == pytest.approx(np.sqrt(2048 / len(x)), rel=1e-6)


@pytest.mark.parametrize("window", WINDOWS)
def test_the_ends_are_peaks_and_a_constant_has_none(undula, window):
    x = 2 + 3 * (-1.0) ** np.arange(64)
    peaks = analysed(undula, x, "--window", window, "--keep-mean")["channels"][0]["peaks"]
    assert [(p["frequency"], p["amplitude"]) for p in peaks] == [
        (RATE / 2, pytest.approx(3, rel=1e-12)),
        (0, pytest.approx(2, rel=1e-12)),
    ]
    assert analysed(undula, np.full(50, 0.1), "--window", window)["channels"][0]["peaks"] == []


@pytest.mark.parametrize("count", range(2, 9))
@pytest.mark.parametrize("window", ["rectangular", "flat-top"])
def test_the_shortest_recordings_match_scipy(undula, count, window):
    x = noise(count, count)
    peaks = analysed(undula, x, "--window", window)["channels"][0]["peaks"]
    table = np.loadtxt(undula.folder / "out/spectrum.csv", delimiter=",", skiprows=1)
    assert_round_off(table[:, 4], signal.periodogram(x, RATE, WINDOWS[window])[1])
    assert all(0 <= p["frequency"] <= RATE / 2 and np.isfinite(p["amplitude"]) for p in peaks)


def write_wav(path, samples):
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, 8000, 0, "NONE", ""))
        file.writeframes(np.round(32768 * samples).astype("<i2").tobytes())


def test_a_wav_file_gives_its_rate_and_its_channels(undula):
    phasor = 0.5 * np.exp(-2j * np.pi * 1000 * np.arange(800) / 8000)
    write_wav(undula.folder / "iq.dat", np.stack([phasor.real, phasor.imag], axis=1))
    summary = json.loads(undula("spectrum", "iq.dat", "--json", "--channels", "right").stdout)
    assert (summary["rate"], [channel["name"] for channel in summary["channels"]]) == (8000, ["right"])
    assert summary["channels"][0]["peaks"][0]["phase"] == pytest.approx(np.pi / 2, abs=1e-4)
    peak = json.loads(undula("spectrum", "iq.dat", "--json", "--iq").stdout)["channels"][0]["peaks"][0]
    assert (peak["frequency"], peak["amplitude"]) == pytest.approx((-1000, 0.5), rel=1e-4)


def test_a_wav_file_that_is_cut_short_says_so(undula):
    path = undula.folder / "x.wav"
    write_wav(path, 0.1 * noise(4, (1000, 1)))
    path.write_bytes(path.read_bytes()[:-200])
    assert "the 900 samples" in undula("spectrum", "x.wav").stderr
    path.write_bytes(path.read_bytes()[:30])
    assert "x.wav" in undula("spectrum", "x.wav", status=2).stderr


def test_titles_stay_text_in_the_results(undula):
    rows = "".join(f"{n / 100},{n % 3},{n % 4},{n % 5}\n" for n in range(20))
    (undula.folder / "x.csv").write_text('t,"=a,""b""",x/y,x/y\n' + rows)
    undula("spectrum", "x.csv", "--out", "out")
    with (undula.folder / "out/spectrum.csv").open() as file:
        titles = next(csv.reader(file))
    assert titles[1::4] == ['amplitude_=a,"b" [1]', "amplitude_x_y [1]", "amplitude_x_y #3 [1]"]


@pytest.mark.parametrize("name", ["x.npy", "x.txt"])
def test_welch_and_spectrogram_take_constant_memory(undula, name):
    def peak_bytes(count):
        if name == "x.npy":
            np.save(undula.folder / name, np.arange(count, dtype="f4") % 7)
        else:
            (undula.folder / name).write_text("1\n5\n2\n0\n" * (count // 4))
        words = [
            "--rate",
            "1",
            "--method",
            "spectrogram",
            "--overlap",
            "0",
            "--threads",
            "2",
            "--device",
            "cpu",
        ]
        return undula.peak_bytes("spectrum", name, *words, "--out", "out", "--force")

    assert peak_bytes(16_000_000) < peak_bytes(4_000_000) + 12e6  # an eighth of what the new samples take


@pytest.mark.parametrize(
    ("samples", "flags", "says"),
    [
        ([1, 2, np.inf, 4], [], "x.npy: sample 2 of channel 1"),
        ([1], [], "one sample"),
        (np.ones((2, 3, 4)), [], "(2, 3, 4)"),
        (np.ones(10), ["--segment", "11"], "the 10 samples"),
        (np.ones(10), ["--segment", "4", "--overlap", "4"], "fewer than"),
        (np.ones(10), ["--segment", "4", "--overlap", "0.5"], "not a fraction"),
        (np.ones(10), ["--method", "periodogram", "--segment", "4"], "--method welch"),
        (np.ones(10), ["--window", "kaiser"], '"flat-top"'),
        (np.ones(10), ["--channels", "2"], "not there"),
        (np.ones(10), ["--channels", ",".join(["1"] * 1025)], "channels: the limit is 1024"),
        (np.ones((99, 51)), ["--peaks", "1000"], "these 51 channels can have 980 each"),
        (np.ones(10), ["--iq"], "pairs"),
        (np.ones(10), ["--lines", "2:"], "not text"),
        (np.ones(10), ["--rate", "0"], "positive"),
    ],
)
def test_bad_input_is_refused(undula, samples, flags, says):
    np.save(undula.folder / "x.npy", samples)
    assert says in undula("spectrum", "x.npy", "--rate", "1", "--out", "out", *flags, status=2).stderr
    assert not (undula.folder / "out").exists()
