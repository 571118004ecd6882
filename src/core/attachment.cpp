#include "core/attachment.hpp"

#include <cmath>

namespace undula {
namespace {

Value::List nested(const double* values, const Array& array, std::size_t axis) {
    const Extents& shape = array.shape();
    const Index stride = product(shape, axis + 1);
    Value::List items(shape[axis]);
    for (Value& item : items) {
        if (axis + 1 < shape.size()) {
            item = nested(values, array, axis + 1);
        } else {
            const bool is_integer = array.type().kind != 'f' && std::abs(*values) < 0x1p62;
            item = is_integer ? Value(static_cast<Index>(*values)) : Value(*values);
        }
        values += stride;
    }
    return items;
}

}  // namespace

const Attachment* Attachment::in(const Value& value) {
    const auto* held = std::get_if<std::shared_ptr<const Attachment>>(&value.data_);
    return held ? held->get() : nullptr;
}

Value Attachment::as_value() && {
    Value value;
    value.data_ = std::make_shared<const Attachment>(std::move(*this));
    return value;
}

std::string Attachment::description() const {
    if (!array) return "a function";
    return (array->is_complex() ? "a complex array of shape " : "an array of shape ") +
           describe_shape(array->shape());
}

Value::List Attachment::to_list() const {
    return nested(array->values().data(), *array, 0);
}

}  // namespace undula
