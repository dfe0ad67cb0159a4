// Skips the tests that need a delegate which this machine lacks. Where the variable CI is set they run all the same, so
// that a broken driver cannot pass for a missing one.
#pragma once

#include <string>
#include <vector>

namespace allot::test {

// Ends the test as skipped, with the delegate's reason.
void Needs(const std::string& delegate);

// The same for all the program's tests, but those whose "Suite.Name" starts with one of `exceptions`. Its result is
// there to initialize a constant with.
bool AllTestsNeed(std::string delegate, std::vector<std::string> exceptions = {});

}  // namespace allot::test
