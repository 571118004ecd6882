#include "spectrum/recording.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <set>
#include <utility>

#include "core/text.hpp"
#include "io/npy.hpp"
#include "io/sound_file.hpp"
#include "spectrum/text_recording.hpp"
#include "undula/error.hpp"

namespace undula::spectrum {
namespace {

std::vector<Channel> numbered_channels(Index count, const std::string& unit) {
    std::vector<Channel> channels(count);
    for (Index n = 0; n < count; ++n) channels[n] = {std::to_string(n + 1), unit};
    return channels;
}

Recording open_sound(const Source& source, const Warn& warn) {
    const auto sound = std::make_shared<const io::SoundFile>(source.file);
    Recording recording{
        .channels = numbered_channels(sound->channels(), "FS"),
        .samples = sound->frames(),
        .rate = source.rate.value_or(sound->rate()),
        .rate_from = source.rate ? "--rate" : "the header",
        .read = [sound](Index first, Index count, double* to) { sound->read(first, count, to); }};
    if (sound->channels() == 2) recording.channels = {{"left", "FS"}, {"right", "FS"}};
    if (sound->is_cut_short())
        warn(fmt::format("{} is shorter than its header says; the {} samples that it has are used.",
                         source.file.string(), sound->frames()));
    if (recording.rate != sound->rate()) warn(rate_overridden(recording.rate, sound->rate()));
    return recording;
}

std::size_t find_time_axis(const Extents& shape, const Source& source, const Warn& warn) {
    if (source.axis.value_or(0) >= std::ssize(shape))
        throw InputError("it has one axis, so --axis can only be 0");
    const std::size_t longer = shape.back() > shape.front() ? 1 : 0;
    if (!source.axis && shape.size() == 2 && shape[1 - longer] > 32)
        warn(fmt::format("Of the shape {}, axis {} is taken as the time; --axis chooses.",
                         describe_shape(shape), longer));
    return source.axis.value_or(longer);
}

Recording open_array(const Source& source, const Warn& warn) {
    const auto array =
        std::make_shared<const Array>(source.array ? *source.array : io::open_npy(source.file));
    const Extents& shape = array->shape();
    if (shape.empty() || shape.size() > 2)
        throw InputError(
            fmt::format("its shape is {}; a recording has one axis of samples, and may have one of channels",
                        describe_shape(shape)));
    const std::size_t time_axis = find_time_axis(shape, source, warn);
    const Index channels = shape.size() == 1 ? 1 : shape[1 - time_axis];
    if (std::ranges::count(shape, 0) > 0) throw InputError("it holds no samples");
    if (channels > 64 * max_channels)
        throw InputError(
            fmt::format("it has {} channels, over the limit of {}; check --axis", channels, max_channels));
    if (!source.rate) throw InputError("an array has no sample rate; give it with --rate, in Hz");
    const auto read = [=](Index first, Index count, double* to) {
        const Extents& whole = array->shape();
        Region box{.first = Extents(whole.size()), .shape = whole, .strides = Extents(whole.size(), 1)};
        box.first[time_axis] = first;
        box.shape[time_axis] = count;
        box.strides[time_axis] = channels;
        const int parts = array->is_complex() ? 2 : 1;
        if (channels == 1 || array->strides()[time_axis] > array->strides()[1 - time_axis])
            return array->read(box, to, parts, 1);
        box.shape[1 - time_axis] = 1;  // the channels lie far apart
        for (Index& channel = box.first[1 - time_axis]; channel < channels; ++channel)
            array->read(box, to + channel * parts, parts, 1);
    };
    return {.channels = numbered_channels(channels, ""),
            .samples = shape[time_axis],
            .rate = *source.rate,
            .rate_from = "--rate",
            .complex = array->is_complex(),
            .read = read};
}

Recording with_channels(Recording whole, const std::vector<std::string>& wanted) {
    if (wanted.empty()) return whole;
    std::vector<std::string> names(whole.channels.size());
    std::ranges::transform(whole.channels, names.begin(), &Channel::name);
    std::vector<std::size_t> chosen;
    for (const std::string& word : wanted) {
        const std::optional<std::size_t> found = find_named(word, names);
        if (!found) throw InputError(not_there("--channels", word, names));
        chosen.push_back(*found);
    }
    Recording part = whole;
    part.channels.clear();
    for (const std::size_t n : chosen) part.channels.push_back(whole.channels[n]);
    part.read = [whole, chosen](Index first, Index count, double* to) {
        const Index most = 1 + (1 << 16) / whole.width();
        std::vector<double> rows(std::min(count, most) * whole.width());
        for (Index done = 0; done < count; done += most) {
            whole.read(first + done, std::min(most, count - done), rows.data());
            for (Index row = 0; row < std::min(most, count - done); ++row) {
                for (const std::size_t n : chosen)
                    to = std::copy_n(&rows[row * whole.width() + n * whole.parts()], whole.parts(), to);
            }
        }
    };
    return part;
}

/// Neighbouring channels already lie as the parts of a complex number do.
void pair_channels(Recording& recording) {
    if (recording.complex) return;
    const std::vector<Channel> parts = std::exchange(recording.channels, {});
    if (parts.size() % 2 != 0)
        throw InputError(
            fmt::format("--iq takes channels in pairs, and there {}; choose I and Q with --channels",
                        parts.size() == 1 ? "is one" : fmt::format("are {}", parts.size())));
    for (std::size_t n = 0; n < parts.size(); n += 2) {
        if (parts[n].unit != parts[n + 1].unit)
            throw InputError(
                fmt::format("--iq pairs {} and {}, whose units differ; choose I and Q with --channels",
                            abridged(parts[n].name), abridged(parts[n + 1].name)));
        recording.channels.push_back({parts[n].name + "+i" + parts[n + 1].name, parts[n].unit});
    }
    recording.complex = true;
}

void tell_apart(std::vector<Channel>& channels) {
    std::set<std::string> taken;
    for (Channel& channel : channels) {
        while (!taken.insert(channel.name).second) channel.name += fmt::format(" #{}", taken.size() + 1);
    }
}

void check_size(const Recording& recording) {
    if (recording.samples < 2)
        throw InputError(fmt::format("it has {}, and a spectrum needs at least two",
                                     recording.samples == 0 ? "no samples" : "one sample"));
    if (recording.samples > max_samples)
        throw InputError(
            fmt::format("it has {} samples, over the limit of 2^40; take a part of it", recording.samples));
    if (std::ssize(recording.channels) > max_channels)
        throw InputError(fmt::format("it has {} channels, over the limit of {}; choose some with --channels",
                                     recording.channels.size(), max_channels));
}

/// A pipe cannot be looked into twice, so it is taken for text.
std::string first_bytes(const std::filesystem::path& file) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(file, ignored)) return {};
    std::string start(12, '\0');
    start.resize(std::ifstream(file, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
    return start;
}

}  // namespace

std::optional<std::size_t> find_named(const std::string& word, const std::vector<std::string>& names) {
    auto found = std::ranges::find(names, word);
    if (found == names.end()) found = std::ranges::find(names, lower_case(word), lower_case);
    if (found != names.end()) return found - names.begin();
    const double number = io::parse_number(word).value_or(0);
    if (number != std::round(number) || number < 1 || number > static_cast<double>(names.size())) return {};
    return static_cast<std::size_t>(number) - 1;
}

std::string not_there(const char* option, const std::string& word, std::vector<std::string> names) {
    for (std::size_t n = 0; n < names.size(); ++n) {
        if (names[n].empty()) names[n] = std::to_string(n + 1);
    }
    return fmt::format("{} names \"{}\", which is not there; {}", option, abridged(word),
                       abridged(suggestion(word, names)));
}

std::string rate_overridden(double given, double own) {
    return fmt::format("The file has a sample rate of {:g} Hz, but {:g} Hz is used, as given.", own, given);
}

Recording open_recording(const Source& source, const Reading& reading) {
    const Warn& warn = reading.warn;
    const std::string start = source.array ? "" : first_bytes(source.file);
    const bool is_array = source.array || start.starts_with(io::npy_magic);
    const bool is_text = !is_array && !io::SoundFile::recognises(start);
    Recording recording = is_text ? read_text(source, reading) : Recording();
    try {
        if (!is_text && !source.text_option.empty())
            throw InputError(fmt::format("it is not text, so {} does not apply", source.text_option));
        if (!is_text)
            recording = with_channels(is_array ? open_array(source, warn) : open_sound(source, warn),
                                      source.channels);
        if (source.axis && !is_array) throw InputError("it is not a .npy file, so --axis does not apply");
        if (source.iq) pair_channels(recording);
        check_size(recording);
        tell_apart(recording.channels);
    } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}", source.file.string(), error.what()));
    }
    return recording;
}

}  // namespace undula::spectrum
