#pragma once

/// Marks the public interface; the shared library hides every other symbol.
#define UNDULA_API __attribute__((visibility("default")))
