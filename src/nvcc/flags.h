#pragma once

#include "nvcc/invocation.h"
