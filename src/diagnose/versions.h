#pragma once

#include "diagnose/edits/conditions.h"
