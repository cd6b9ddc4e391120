#pragma once

#include "diagnose/common.h"
