// Stands in for a G1 that hangs still: it sends states, and prints each command that comes.
// Its arguments are a DDS domain and Cyclone's configuration.
#include <dds/dds.h>
#include <stdio.h>
#include <stdlib.h>

#include "messages.h"

static uint32_t crc_of(const void* message, size_t size) {
  const uint32_t* words = message;
  uint32_t crc = 0xFFFFFFFF;
  for (size_t i = 0; i + 1 < size / 4; ++i) {
    crc ^= words[i];
    for (int bit = 0; bit < 32; ++bit) crc = crc << 1 ^ (crc >> 31 ? 0x04C11DB7 : 0);
  }
  return crc;
}

int main(int count, char** arguments) {
  static unitree_hg_msg_dds__LowState_ state;
  static unitree_hg_msg_dds__LowCmd_ command;
  if (count != 3 || dds_create_domain(atoi(arguments[1]), arguments[2]) < 0) return 2;
  const dds_entity_t self = dds_create_participant(atoi(arguments[1]), NULL, NULL);
  const dds_entity_t states =
      dds_create_topic(self, &unitree_hg_msg_dds__LowState__desc, "rt/lowstate", NULL, NULL);
  const dds_entity_t commands =
      dds_create_topic(self, &unitree_hg_msg_dds__LowCmd__desc, "rt/lowcmd", NULL, NULL);
  const dds_entity_t writer = dds_create_writer(self, states, NULL, NULL);
  const dds_entity_t reader = dds_create_reader(self, commands, NULL, NULL);

  state.mode_machine = 5;
  state.imu_state.quaternion[0] = 1;
  state.imu_state.accelerometer[2] = 9.81f;
  state.wireless_remote[3] = 1;  // the button A
  for (int i = 0; i < 29; ++i) state.motor_state[i].q = (i + 1) / 256.0f;
  for (state.tick = 0xFFFFFF00; state.tick != 60000; state.tick += 2) {
    state.crc = crc_of(&state, sizeof state) + (state.tick % 64 == 0);  // and some are corrupt
    dds_write(writer, &state);
    dds_sleepfor(DDS_MSECS(2));
    void* buffer = &command;
    dds_sample_info_t info;
    if (dds_take(reader, &buffer, &info, 1, 1) < 1 || !info.valid_data) continue;
    const unitree_hg_msg_dds__MotorCmd_ knee = command.motor_cmd[9];
    printf("%d %d %d %.9g %.9g %.9g\n", command.crc == crc_of(&command, sizeof command),
           command.mode_machine, knee.mode, knee.q, knee.kp, knee.kd);
    fflush(stdout);
  }
  return 0;
}
