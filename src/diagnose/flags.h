#pragma once

#include "diagnose/queries/flags.h"
