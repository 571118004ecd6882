"""One signal in the layouts of many instruments and programs, and at their uneven or rounded times."""

import json

import numpy as np
import pytest
from recordings import COUNT, LONE, PLAIN, RATE, analysed, assert_is_tone, commas, rows, tone


def beside(notes, text, empty):
    lines = text.splitlines(keepends=True)
    return "".join((notes[n] if n < len(notes) else empty) + line for n, line in enumerate(lines))


AUTORANGED = "".join(
    f"{n}ms,{v:.6f},V\n" if abs(v) > 1 else f"{n}ms,{1e3 * v:.3f},mV\n"
    for n, v in enumerate(tone(np.arange(COUNT) / RATE))
)
LAYOUTS = {
    "no header": (PLAIN, "1"),
    "comment header": ("# made by a script\n# time  voltage\n" + rows("{t:.18e} {v:.18e}"), "voltage"),
    "units in titles": ("Time (ms),CH1 [mV]\n" + rows("{ms:g},{mv:.3f}"), "CH1"),
    "units after slashes": ("t/µs\tU / mV\n" + rows("{us:.0f}\t{mv:.3f}"), "U"),
    "units in words": ("in s,C1 in V\n" + PLAIN, "C1"),
    "units as suffixes": ("time_ms,probe_mV\n" + rows("{ms:.0f},{mv:.3f}"), "probe"),
    "units between blanks": ("Time (ms) Channel A (mV)\n" + rows("{ms:8.1f} {mv:12.3f}"), "Channel A"),
    "unit row": ("x-axis,1\nsecond,Volt\n" + rows("{t:+.5E},{v:+.6E}"), "1"),
    "unit row in brackets": ("Zeit;Kanal A\n(ms);(mV)\n\n" + commas(rows("{ms:.8f};{mv:.8f}")), "Kanal A"),
    "unit row and rule": ("t      u\nms     mV\n-----  -----\n" + rows("{ms:<6.0f} {mv:.3f}"), "u"),
    "units in cells": ("Time,Reading\n" + rows("{ms:.0f} ms,{mv:.3f} mV"), "Reading"),
    "units beside cells": (AUTORANGED, "1"),
    "quoted decimal commas": ('"t","u"\n' + commas(rows('"{t:.3f}";"{v:.6f}"')).replace(";", ","), "u"),
    "declared separator": ("sep=;\nt;u\n" + commas(rows("{t:.3f};{v:.6f}")), "u"),
    "bars": ("t | u\n" + rows("{t:.3f} | {v:.6f}"), "u"),
    "ragged tabs": ("t\tu\n" + rows("{t:.3f}\t{v:.6f}").replace("\t-", "\t\t-"), "u"),
    "pandas index": (",time,u\n" + rows("{n},{t},{v}"), "u"),
    "pandas without names": ("0,1\n" + rows("{t},{v}"), "1"),
    "time last": ("u,time\n" + rows("{v:.6f},{t:.3f}"), "u"),
    "words beside": ("state,t,u,note\n" + rows("ok,{t:.3f},{v:.6f},none"), "u"),
    "preamble": ("Model,X 200\nRecord Length,1200\nGain,1,1\nDate,1.3.2024\n\nTIME,CH2\n" + PLAIN, "CH2"),
    "segment table": (
        "SCOPE,1234,Waveform\nSegments,1,SegmentSize,1200\nSegment,TrigTime,TimeSinceSegment1\n"
        "#1,01-Mar-2024 10:00:00,0\nTime,Ampl\n" + PLAIN,
        "Ampl",
    ),
    "settings beside": (
        beside(
            ["Record Length,1.2e3,,", "Interval,1e-3,,", ",,,", "Source,CH3,,"],
            rows("{t:.6f},{v:.5f},"),
            ",,,",
        ),
        "CH3",
    ),
    "settings with units beside": (
        beside(['"Record Length",1200,"Points",', '"Sample Interval",1e-3,s,'], PLAIN, '"",,,'),
        "1",
    ),
    "settings to the right": ("t,u,,\n" + PLAIN.replace("\n", ",,Gain,2\n", 1), "u"),
    "start and increment": (
        "X,CH1,Start,Increment,\nSequence,Volt,-0.6,1e-3\n" + rows("{n},{v:.6e},"),
        "CH1",
    ),
    "increment in the header": ("CH1V,t0 =-5.0e-01, tInc = 1.000000e-03,\n" + rows("{v:+.6E},,"), "CH1V"),
    "interval with a label": ("Sample Interval,CH1:0.001\nindex,u\n" + rows("{n},{v:.6f}"), "u"),
    "interval with a unit": ("Channel:,CH1\nTime interval:,1000.0uS\n" + rows(",{v:.6f}"), "CH1"),
    "rate in a comment": ("# Sample rate: 1 kHz\n" + LONE, "1"),
    "rate in a sentence": ("Sampled at 1000 Hz on Monday\nVoltage (V)\n" + LONE, "Voltage"),
    "rate with its unit first": ("Abtastrate [kHz];1,0\nSpannung\n" + commas(LONE), "Spannung"),
    "lone decimal commas": ("fs = 1000\n" + commas(LONE), "1"),
    "empty time column": (
        "Samples\t1200\nX0\t0\nDelta_X\t0.001\n***End_of_Header***\nX_Value\tVoltage\tComment\n"
        + rows("\t{v:.6f}"),
        "Voltage",
    ),
    "ISO dates": ("when,u\n" + rows("{at:%Y-%m-%dT%H:%M:%S.%f}+01:00,{v:.6f}"), "u"),
    "date and clock apart": ("Date Time u\n" + rows("{at:%m/%d/%Y %H:%M:%S.%f} {v:.6f}"), "u"),
    "German dates": ("Zeit;u\n" + rows("{at:%d.%m.%Y %H:%M:%S,%f};{v:.6f}"), "u"),
    "twelve hours": ("Time,u\n" + rows("{at:%I:%M:%S.%f %p},{v:.6f}"), "u"),
    "minutes and seconds": ("Time,u\n" + rows("{at:%M:%S.%f},{v:.6f}"), "u"),
    "Unix time": (
        "timestamp,u\n" + rows("1709337599{t:.3f},{v:.6f}").replace("1709337599", "170933759"),
        "u",
    ),
    "header on each page": (
        "".join("t,u\n" * (n % 500 == 0) + r for n, r in enumerate(PLAIN.splitlines(True))),
        "u",
    ),
    "words under the units": ("Time\tSignal\nms\tmV\n\tsample B\n" + rows("{ms:.0f}\t{mv:.3f}"), "Signal"),
    "a comment under the header": (
        "t (ms),u (mV)\n# probe moved, gain high\n" + rows("{ms:.0f},{mv:.3f}"),
        "u",
    ),
    "a unit within a title": (
        '% Table,Probe\n% Time (ms),"U (mV), Point: 1"\n' + rows("{ms:.0f},{mv:.3f}"),
        "U, Point: 1",
    ),
    "a unit run into a title": ("TimeMs,u\n" + rows("{ms:.0f},{v:.6f}"), "u"),
    "a unit from the rate": ("Sample Rate,1000 Hz\ntime,u\n" + rows("{us:.0f},{v:.6f}"), "u"),
    "row names without a title": ('"t_ms" "u_mV"\n' + rows('"{n}" {ms:.0f} {mv:.3f}'), "u"),
    "a sign apart": ("t,u\n" + rows("{t:.3f},{v:=+11.6f}"), "u"),
    "the time twice": (rows("{t:.3f} {v:.6f} {t:.3f}"), "1"),
    "a counter beside dates": (
        "when,RECORD,u\nTS,RN,mV\n,,Smp\n" + rows("{at:%Y-%m-%d %H:%M:%S.%f},{n},{mv:.3f}"),
        "u",
    ),
    "names and units in settings": (
        "TraceName,CH4\nVUnit,mV\nHResolution,1e-3\nHUnit,s\nTime,12:00:00\n" + rows(",{mv:.3f}"),
        "CH4",
    ),
    "a title that has a time in it": ("t,response_time\n" + PLAIN, "response_time"),
    "a unit for a title": ("time,mV\n" + rows("{t:.3f},{mv:.3f}"), "mV"),
    "only units for titles": ("us,mv\n" + rows("{us:.0f},{mv:.3f}"), "mv"),
    "hours as a suffix": ("Time_hrs,u\n" + rows("{h:.15g},{v:.6f}"), "u"),
    "counts under the titles": ("1 msec/sample\nmilliSec,CH1\n,1200\n" + rows("{ms:.0f},{v:.6f}"), "CH1"),
    "a count above the titles": ("1 channel\nms,CH1\n" + rows("{ms:.0f},{v:.6f}"), "CH1"),
    "a unit of amplitude": ("Amplitude unit: mV\nt,u\n" + rows("{t:.3f},{mv:.3f}"), "u"),
    "double spacing": (("fs = 1000\n" + LONE).replace("\n", "\n\n"), "1"),
    "an empty line between times": (PLAIN.replace("\n", "\n\n", 3), "1"),
    "UTF-16": (("t [µs]\tu\n" + rows("{us:.0f}\t{v:.6f}")).replace("\n", "\r\n").encode("utf-16"), "u"),
    "BOM and CR": (("t,u\n" + PLAIN).replace("\n", "\r").encode("utf-8-sig"), "u"),
    "Windows-1252": (("Zeit [µs];Höhe\n" + rows("{us:.0f};{v:.6f}")).encode("cp1252"), "Höhe"),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_tone(undula, layout):
    text, name = LAYOUTS[layout]
    summary = analysed(undula, text)
    assert (summary["samples"], summary["rate"], summary["warnings"]) == (COUNT, RATE, [])
    assert [channel["name"] for channel in summary["channels"]] == [name]
    assert_is_tone(summary["channels"][0])


@pytest.mark.parametrize(
    ("rate", "start", "digits"),
    [
        (44100, 0, ".6f"),
        (48000, 0, ".5f"),
        (1024, 0, ".3f"),
        (3000, -0.2, ".4e"),
        (3000, 5, "g"),
        (250, 0, ".1f"),
    ],
)
def test_rounded_stamps_are_even(undula, rate, start, digits):
    text = "".join(f"{start + n / rate:{digits}},{np.sin(n):.4f}\n" for n in range(3000))
    summary = analysed(undula, "t,u\n" + text)
    assert (summary["rate"], summary["samples"], summary["warnings"]) == (rate, 3000, [])


def test_single_precision_stamps_are_even(undula):
    times = (np.arange(20_000) / 44100).astype("f4").astype(float)
    summary = analysed(undula, rows("{t!s},{v:.4f}", times))
    assert (summary["rate"], summary["warnings"]) == (44100, [])


RANDOM = np.random.default_rng(0)
UNEVEN = {
    "jitter": (np.arange(3000) + np.r_[0, RANDOM.uniform(-0.3, 0.3, 2999)]) / RATE,
    "random": np.r_[0, np.cumsum(RANDOM.uniform(0, 1.5e-3, 3000))],
    "tiny steps first": np.r_[0, np.cumsum(np.minimum(1e-12 * 1.5 ** np.arange(1000), 1e-3))],
    "repeated": np.sort(np.r_[np.arange(3000), 7, 7, 2000]) / RATE,
    "lost samples": np.delete(np.arange(3000), [500, 501, 1700]) / RATE,
}


@pytest.mark.parametrize("kind", UNEVEN)
def test_uneven_steps_are_resampled(undula, kind):
    summary = analysed(undula, "t,u\n" + rows("{t:.15g},{v:.9f}", UNEVEN[kind]))
    assert ["resampled" in warning for warning in summary["warnings"]] == [True]
    assert_is_tone(summary["channels"][0])


def test_jitter_in_unix_time_is_not_taken_for_rounding(undula):
    times = 1709337599 + (np.arange(3000) + RANDOM.uniform(-0.1, 0.1, 3000)) / 100
    summary = analysed(undula, "t,u\n" + "".join(f"{t:.6f},{np.sin(t):.4f}\n" for t in times))
    assert ["resampled" in warning for warning in summary["warnings"]] == [True]


def test_a_gap_in_a_counter_is_filled(undula):
    summary = analysed(undula, rows("{ms:.0f},{v:.6f}", UNEVEN["lost samples"]), "--rate", "1k")
    assert (summary["samples"], summary["rate"]) == (3000, RATE)
    assert_is_tone(summary["channels"][0])


@pytest.mark.parametrize("times", [UNEVEN["random"], np.arange(700) / RATE], ids=["uneven", "even"])
def test_each_step_of_a_simulation_is_a_channel(undula, times):
    steps = [
        f"Step Information: R={n}K  (Run: {n}/2)\n" + rows("{t:.15e}\t{v:e}\t{w:e}", times) for n in (1, 2)
    ]
    channels = analysed(undula, "time\tV(a)\tI(R1)\n" + "".join(steps))["channels"]
    alone = "".join(line.rsplit("\t", 1)[0] + "\n" for line in "".join(steps).splitlines())
    assert [c["name"] for c in analysed(undula, "time\tv\n" + alone)["channels"]] == ["v R=1K", "v R=2K"]
    assert [(c["name"], c["unit"]) for c in channels] == [
        ("V(a) R=1K", "V"),
        ("I(R1) R=1K", "A"),
        ("V(a) R=2K", "V"),
        ("I(R1) R=2K", "A"),
    ]
    assert_is_tone(channels[0])
    assert_is_tone(channels[2])


def test_stamps_come_before_a_rising_temperature(undula):
    summary = analysed(undula, "when,T,u\n" + rows("{at:%H:%M:%S.%f},{us:.1f},{v:.6f}"))
    assert (summary["rate"], summary["rate_from"]) == (RATE, "column 1")
    assert [channel["name"] for channel in summary["channels"]] == ["T", "u"]


def test_each_channel_has_the_unit_of_its_own_setting(undula):
    text = "Vertical Units,mV,A\nTIME,CH1,CH2\n" + rows("{t:.3f},{mv:.3f},{v:.6f}")
    channels = analysed(undula, text)["channels"]
    assert [channel["unit"] for channel in channels] == ["V", "A"]
    for channel in channels:
        assert_is_tone(channel)


@pytest.mark.parametrize(
    "settings",
    [
        "Units: mV, Sample rate: 1 kHz",
        "Units = mV; Coupling = DC; Channel = A",
        "Units,mV,Range,200,V",
        "Units: CH1:mV, CH2:mV",
        "Units: Channel 1: mV, Channel 2: mV",
    ],
)
def test_the_next_setting_is_no_unit_of_a_channel(undula, settings):
    channels = analysed(undula, f"{settings}\ntime,a,b\n" + rows("{t:.3f},{mv:.3f},{mv:.3f}"))["channels"]
    assert [channel["unit"] for channel in channels] == ["V", "V"]
    for channel in channels:
        assert_is_tone(channel)


def test_an_unknown_unit_keeps_its_place_in_a_setting(undula):
    channels = analysed(undula, "Units,degC,mV\ntime,a,b\n" + rows("{t:.3f},{v:.6f},{mv:.3f}"))["channels"]
    assert [channel["unit"] for channel in channels] == ["degC", "V"]
    for channel in channels:
        assert_is_tone(channel)


@pytest.mark.parametrize("time", ["time", None])
@pytest.mark.parametrize(
    "titles", ["UA,UB,UC", "uA,uB,uC", "sp,pv,mv", "SP,PV,MV", "UV,ubar,camp", "loop_pv,phase UA,light_UV"]
)
def test_a_name_that_resembles_a_unit_scales_nothing(undula, time, titles):
    text = f"{time},{titles}\n" + rows("{t:.3f},{v},{v},{v}") if time else f"{titles}\n" + rows("{v},{v},{v}")
    channels = analysed(undula, text, "--rate", "1000")["channels"]
    assert [(c["name"], c["unit"]) for c in channels] == [(title, None) for title in titles.split(",")]
    for channel in channels:
        assert_is_tone(channel)


def test_a_channel_that_starts_late_is_kept(undula):
    late = rows("{t:.3f},{v:.6f},{v:.6f}", np.arange(700, 2000) / RATE)
    summary = analysed(undula, "t,a,b\n" + rows("{t:.3f},{v:.6f},", np.arange(700) / RATE) + late)
    assert (summary["samples"], [channel["name"] for channel in summary["channels"]]) == (1300, ["a", "b"])


@pytest.mark.parametrize("pattern", ["{m:02}/01/{y}", "01/{m:02}/{y}"])
def test_the_order_of_day_and_month_holds_for_the_whole_file(undula, pattern):
    text = "".join(
        pattern.format(m=n % 12 + 1, y=2000 + n // 12) + f",{np.sin(n * np.pi / 6):.4f}\n" for n in range(240)
    )
    peak = analysed(undula, text)["channels"][0]["peaks"][0]
    assert 1 / peak["frequency"] / 86400 == pytest.approx(365.25, abs=0.1)


def test_stamps_to_the_minute_or_in_bursts_are_even(undula):
    summary = analysed(undula, rows("{at:%d/%m/%Y %H:%M},{v:.4f}", np.arange(1000)))
    assert (summary["rate"], summary["warnings"]) == (1, [])
    arrivals = np.repeat(np.arange(200) * 0.025 + RANDOM.uniform(0, 0.01, 200), 5)
    summary = analysed(undula, "t,u\n" + rows("{t:.6f},{v:.4f}", arrivals))
    assert (summary["rate"], summary["samples"]) == (200, 1000)
    assert "share a time" in summary["warnings"][0]


def test_a_time_beyond_64_bits_is_read_as_a_number(undula):
    text = "".join(f"{10**19 + 10**9 * n},{n % 3}\n" for n in range(1500))
    assert analysed(undula, "time_ns,u\n" + text)["rate"] == 1


def test_unix_time_in_ns_keeps_its_digits(undula):
    text = "".join(f"{1709337599123456789 + 977 * n},{n % 3}\n" for n in range(1500))
    assert analysed(undula, "time_ns,u\n" + text)["rate"] == pytest.approx(1e9 / 977, rel=1e-12)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    "pattern", ['"{t:.3f}","{v}"', '"{at:%d.%m.%Y %H:%M:%S.%f}";ok;{v}', "{at:%H:%M:%S.%f %Y-%m-%d} {v}"]
)
def test_long_text_reads_the_same_with_a_comment_on_each_line(undula, pattern, encoding):
    times = np.arange(20_000) / RATE
    bare, commented = (
        analysed(undula, rows(pattern + end, times).encode(encoding)) for end in ("", " # in \u00b5V")
    )
    assert (bare["rate"], bare["samples"]) == (RATE, 20_000)
    assert bare["channels"] == commented["channels"]
    assert_is_tone(bare["channels"][0])


def test_text_may_come_through_a_pipe(undula):
    assert_is_tone(json.loads(undula("spectrum", "/dev/stdin", "--json", input=PLAIN).stdout)["channels"][0])
