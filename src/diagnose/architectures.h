#pragma once

#include "diagnose/queries/architectures.h"
