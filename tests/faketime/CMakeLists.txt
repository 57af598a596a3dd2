find_library(FAKETIME_LIBRARY NAMES libfaketimeMT.so.1 PATH_SUFFIXES faketime REQUIRED)

nextfire_test(faketime nextfire::compiled)
# libfaketime reads the offset from this file at every call, so the test steps the real clock by writing to it.
set_property(TEST faketime PROPERTY ENVIRONMENT
  "LD_PRELOAD=${FAKETIME_LIBRARY}"
  "FAKETIME_TIMESTAMP_FILE=${CMAKE_CURRENT_BINARY_DIR}/offset"
  "FAKETIME_NO_CACHE=1"
  "FAKETIME_DONT_FAKE_MONOTONIC=1"
  "FAKETIME_FORCE_MONOTONIC_FIX=0")
