// A host and two joiners play the demo's scenario over UDP on loopback, in one process.
#include <arpa/inet.h>
#include <sys/socket.h>

#include "engine.h"
#include "expect.h"

typedef struct Machine {
    int socket;
    // 0 on the host. There, a peer's number is its port.
    uint16_t hosts_port;
    PipitHost *host;
    PipitProgress progress;
    bool is_done;
} Machine;

static struct sockaddr_in on_loopback(uint16_t port) {
    return (struct sockaddr_in){AF_INET, port, {htonl(INADDR_LOOPBACK)}};
}

// A game's transport must also know who is at the other end. Loopback has no strangers.
static bool receive(void *user, uint64_t *peer, void *into, size_t *bytes) {
    Machine *machine = user;
    struct sockaddr_in from;
    socklen_t length = sizeof from;
    ssize_t got = recvfrom(machine->socket, into, PIPIT_DATAGRAM_BYTES_MAX, MSG_DONTWAIT,
                           (struct sockaddr *)&from, &length);
    if (got <= 0) return false;
    *peer = machine->hosts_port ? 0 : from.sin_port;
    *bytes = (size_t)got;
    return true;
}

static void transmit(void *user, uint64_t peer, const void *data, size_t bytes) {
    Machine *machine = user;
    struct sockaddr_in to = on_loopback(machine->hosts_port ? machine->hosts_port : (uint16_t)peer);
    sendto(machine->socket, data, bytes, 0, (struct sockaddr *)&to, sizeof to);
}

// Gives its port.
static uint16_t begin(Machine *machine, PipitBytes pack, PipitBytes scenario, const char **remote) {
    struct sockaddr_in own = on_loopback(0);
    socklen_t length = sizeof own;
    machine->socket = socket(AF_INET, SOCK_DGRAM, 0);
    EXPECT(bind(machine->socket, (struct sockaddr *)&own, length) == 0);
    EXPECT(getsockname(machine->socket, (struct sockaddr *)&own, &length) == 0);

    PipitTransport transport = {sizeof transport, machine, receive, transmit};
    PipitPlatform platform = {sizeof platform, pack.data, pack.bytes};
    PipitOptions options = {sizeof options, PIPIT_PROFILE_HANDHELD, .scenario = scenario, .remote_players = remote,
                            .role = machine->hosts_port ? PIPIT_ROLE_JOINER : PIPIT_ROLE_HOST};
    machine->progress.size = sizeof machine->progress;
    EXPECT_OK(NULL, pipit_create(&machine->host));
    EXPECT_ERROR(machine->host, pipit_load_begin(machine->host, &platform, &options), INVALID_ARGUMENT, "transport");
    platform.transport = &transport;
    EXPECT_OK(machine->host, pipit_load_begin(machine->host, &platform, &options));
    return own.sin_port;
}

static void frame(Machine *machine) {
    PipitHost *host = machine->host;
    while (!machine->progress.is_finished) {
        EXPECT_OK(host, pipit_load_step(host, &machine->progress));
        if (machine->progress.wait_microseconds) return;
    }
    bool goes_on;
    EXPECT_OK(host, pipit_scenario_advance(host, &goes_on));
    machine->is_done = !goes_on;
    EXPECT_OK(host, pipit_step(host, 2000000, NULL));
}

int main(int argc, char **argv) {
    PipitBytes pack, scenario;
    pack.data = engine_read_file(argv[1], &pack.bytes);
    scenario.data = engine_read_file(argv[2], &scenario.bytes);
    EXPECT_OK(NULL, pipit_init(&ENGINE_RUNTIME));
    static Machine host, ada, bo;
    ada.hosts_port = bo.hosts_port = begin(&host, pack, scenario, (const char *[]){"ada", "bo", NULL});
    begin(&ada, pack, scenario, (const char *[]){"ada", NULL});
    begin(&bo, pack, scenario, (const char *[]){"bo", NULL});

    unsigned frames = 0;
    for (; !(host.is_done && ada.is_done && bo.is_done); frames++) {
        EXPECT(frames < 3000);
        frame(&host);
        frame(&ada);
        frame(&bo);
    }
    PipitConnection connection = {sizeof connection};
    EXPECT_OK(bo.host, pipit_connection(bo.host, &connection));
    EXPECT(connection.player == 2 && connection.has_parted && connection.is_orderly);
    EXPECT(strcmp(connection.parting, "the player left") == 0);
    EXPECT_ERROR(host.host, pipit_enter(host.host, "cy"), REFUSED, "");
    printf("the scenario passes on three machines, in %u frames\n", frames);
}
