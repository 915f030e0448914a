#include "precompiled.hpp"

#ifdef HLC_TEST_FORMAT_ENGINE
HLC_TEST_FORMAT_ENGINE(char);
HLC_TEST_FORMAT_ENGINE(wchar_t);
#endif
