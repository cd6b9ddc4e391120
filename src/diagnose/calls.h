#pragma once

#include "diagnose/queries/cmake_calls.h"
