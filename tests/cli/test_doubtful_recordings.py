"""Text that draws a warning or is refused, with its line and the option that settles it."""

import numpy as np
import pytest
from recordings import COUNT, LONE, PLAIN, RATE, analysed, assert_is_tone, commas, rows, tone, with_line


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("t,u\n-0.002,\n-0.001,\n" + PLAIN, "start, from line 2, 2 rows"),
        ("t,u\n" + PLAIN + "1.2", "end, from line 1202, 1 row"),
        ("t,u\n" + PLAIN + "\nMean,0.25\nEnd of data\n", "from line 1203 on"),
        ("timestamp,u\n" + rows("170933759{ms:04.0f},{v:.6f}"), "taken to be in ms"),
        ("Sample Rate,1 GSa/s\nt (s),u\n" + PLAIN, "Line 1 gives a sample rate of 1e+09"),
        ("TIME (MS),CH1 (MV)\n" + rows("{ms:.0f},{mv:.3f}"), "read as mV"),
        ("t,u,w\n" + PLAIN[:-1] + ",7\n", "--lines 1201:"),
        ("fs = 1000\n" + LONE.replace("\n", "\n# CH2\n", 1), "comment in line 3"),
        ("Time in ticks,u\n" + PLAIN, "taken to be in s"),
        ("Time,u\n" + rows("4535{t:.3f},{v:.6f}"), "d for a spreadsheet's dates"),
    ],
    ids=[
        "empty rows first",
        "cut off",
        "footer",
        "Unix time in ms",
        "other rate",
        "capitals",
        "late channel",
        "comment",
        "words after time",
        "serial dates",
    ],
)
def test_what_is_left_out_or_assumed_is_said(undula, text, says):
    summary = analysed(undula, text)
    assert [says in warning for warning in summary["warnings"]] == [True]
    assert (summary["samples"], summary["rate"]) == (COUNT, RATE)
    assert_is_tone(summary["channels"][0])


DOUBTS = {
    "no rate": (LONE, 1, "--rate", "1000"),
    "a counter": (rows("{n},{v:.6f}"), 1, "--rate", "1000"),
    "a counter of ms": (rows("{n},{v:.6f}"), 1, "--time-unit", "ms"),
    "two rates": ("Sample Rate,5000\nSample Interval,0.001\nu\n" + LONE, 2, "--rate", "1000"),
    "a rate with a comma": ("Sample rate: 1,000 Hz\n" + LONE, 1, "--rate", "1000"),
    "an unknown unit": ("Time (ticks),u\n" + rows("{us:.0f},{v:.6f}"), 1, "--time-unit", "us"),
    "a second recording": ("t,u\n" + PLAIN + "t,u\n" + PLAIN, 1203, "--lines", "1203:"),
    "time wraps": ("t,u\n" + rows("{at:%f},{v:.6f}"), 502, "--rate", "1000"),
    "a rate by the minute": ("Sample rate: 60000 samples/min\n" + LONE, 1, "--rate", "1000"),
    "days without a unit": ("Date,u\n" + PLAIN, 1, "--time-unit", "s"),
    "a long pause": ("t,u\n" + PLAIN + "900,0\n", 1202, "--lines", ":1201"),
    "words between rows": ("t,u\n" + PLAIN + "paused\n1.2,0\n", 1202, "--lines", ":1201"),
    "a bad channel": ("t,u,w\n" + rows("{t:.3f},{v:.6f},nan"), 2, "--channels", "u"),
    "a short channel": (
        "t,u,w\n" + rows("{t:.3f},{v:.6f},{w:.6f}").replace(f",{-tone(0.5):.6f}", ","),
        502,
        "--channels",
        "1",
    ),
}


@pytest.mark.parametrize("doubt", DOUBTS)
def test_a_doubt_names_the_line_and_the_option_that_settles_it(undula, doubt):
    text, line, option, value = DOUBTS[doubt]
    message = analysed(undula, text, status=2)
    assert f"x.csv:{line}: " in message
    assert option in message
    assert_is_tone(analysed(undula, text, option, value)["channels"][0])


@pytest.mark.parametrize("number", [3, 700, 1001, 1002, 1150])
@pytest.mark.parametrize(("pattern", "empty"), [("{v:.6f}", '""'), ("{v:.6f}", ""), ("{v:.6f},{w:.6f}", ",")])
def test_an_empty_row_without_a_time_may_be_a_lost_sample(undula, pattern, empty, number):
    summary = analysed(undula, with_line(rows(pattern), number, empty), "--rate", "1000")
    assert [f"Line {number} is empty" in warning for warning in summary["warnings"]] == [True]


@pytest.mark.parametrize("number", [1500, 20_000, 77_777])
def test_a_long_file_names_the_right_line(undula, number):
    text = "t,u\r\n" + "".join(f"{n / 8},{n % 7 - 3}\r\n" for n in range(80_000))
    for line, says in [("0.1,1", "backwards"), (f"{(number - 2) / 8},1e", "not a number")]:
        message = analysed(undula, with_line(text, number, line), status=2)
        assert f"x.csv:{number}: " in message
        assert says in message
    assert analysed(undula, text, "--lines", f"1000:{number}")["samples"] == number - 999


def test_a_comma_may_be_a_separator_or_a_decimal_mark(undula):
    text = "1,5\n3,25\n2,75\n1,5\n"
    assert "x.csv:1: " in analysed(undula, text, "--rate", "1", status=2)
    for option, means in [("--separator", [1.75, 27.5]), ("--decimal", [2.25])]:
        assert [
            c["mean"] for c in analysed(undula, text, "--rate", "1", option, "comma")["channels"]
        ] == means


def test_a_rising_column_may_be_a_time_or_a_channel(undula):
    text = "".join(f"{n * n / 10},{n % 3}.5\n" for n in range(30))
    assert "--time none" in analysed(undula, text, "--rate", "1", status=2)
    assert len(analysed(undula, text, "--rate", "1", "--time", "none")["channels"]) == 2
    assert len(analysed(undula, text, "--rate", "1", "--time", "1")["channels"]) == 1


@pytest.mark.parametrize("number", [2, 3, 600, 1150])
@pytest.mark.parametrize("cell", ["nan", "-inf", "#DIV/0!", "1.2.3", "OVLD", "1,5", "1e999", "9.9E+37"])
def test_a_bad_sample_is_refused_wherever_it_is(undula, number, cell):
    text = with_line("t,u\n" + PLAIN, number, f"{(number - 2) / RATE:.3f},{cell}")
    assert f"x.csv:{number}: " in analysed(undula, text, status=2)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("", "empty"),
        ("time,volts\n", "no row of numbers"),
        ("t,u\n0,1\n", "one sample"),
        ("t,u\n" + "5,1\n5,2\n" * 9, "hardly advances"),
        ("t,u\n" + commas(PLAIN), "both to separate cells and to mark decimals"),
        ("t (ms),u,v,w\n" + rows("{ms:.0f} {v:.3f}"), "do not fit"),
        ("t,u\n" + rows('{t:.3f},"{mv:,.1f}"'), "thousands separator"),
        ("fs = 1\n" + rows("{mv:,.0f}").replace(",", "."), "decimals or thousands"),
        ("1.5," * 40 + "\n", "a line of its own"),
        (b"PK\x03\x04 a workbook", "save the sheet as CSV"),
    ],
    ids=range(10),
)
def test_what_is_no_recording_is_refused(undula, text, says):
    assert says in analysed(undula, text, status=2)


def test_a_time_that_overflows_is_refused(undula):
    text = "t (h),u\n" + "".join(f"{n}e304,{n % 3}\n" for n in range(100))
    assert "x.csv:2: the span of the time overflows" in analysed(undula, text, status=2)


def test_one_fine_step_does_not_blow_up_many_coarse_ones(undula):
    steps = [rows("{t:.4f}\t{v:.4f}", np.linspace(0, 1, count)) for count in [2001] + [5] * 40]
    text = "time\tv\n" + "".join(f"Step Information: R={n}\n{step}" for n, step in enumerate(steps))
    assert "x.csv:3: this step has far more rows" in analysed(undula, text, status=2)


@pytest.mark.parametrize("slip", ["", "about 0", "\uff10.\uff10"])
def test_a_first_row_with_a_slip_in_its_time_does_not_pass_as_a_setting(undula, slip):
    text = f"t,u\n{slip},0.5\n{PLAIN}"
    assert "x.csv:2: " in analysed(undula, text, status=2)
    assert_is_tone(analysed(undula, text, "--lines", "3:")["channels"][0])
