"""Runs the gateway example on a real broker, with each process on a machine of its own.

usage: gateway.py PRELOAD HLC_GATEWAY HLC_CLOUD MOSQUITTO

Stamps are compared as text, which sorts as they do.
"""

import hmac
import os
import socket
import sys
import time

from mqtt_peer import CONNACK, CONNECT, PUBLISH, SUBACK, SUBSCRIBE, Message, Peer, sized
from processes import DAY, HOUR, PATIENCE, YEAR, Case, load_fixture, run_side_by_side, wait_for

GATEWAY, CLOUD, MOSQUITTO = sys.argv[2:5]
YEAR_2099 = 4_070_908_800
DATING_ERROR = 10  # seconds, which leaves room for a slow round trip on a busy machine


def hello(key, name, nonce, wall):
    mac = hmac.new(key, f"{name}/{nonce}/{wall}".encode(), "sha256").hexdigest()
    return Message("down/plant/hello", {"wall": str(wall), "mac": mac})


def samples(cloud, least=1):
    """The gateway, stamp, verdict and payload of each sample that the cloud has logged, once there are `least`."""
    cloud.nth("sample", least)
    return [tuple(line.split(" ", 3)) for line in cloud.logged("sample")]


def payloads(cloud, least=1):
    return [payload for *_, payload in samples(cloud, least)]


class Gateway(Case):
    def setUp(self):
        super().setUp()
        self.key = os.urandom(32)
        (self.folder / "key").write_bytes(self.key)
        self.host, self.plant = self.machine(time.time()), self.machine(time.time())
        self.broker, self.taken = None, {}
        self.restart_broker()

    def restart_broker(self, setting=""):
        if self.broker:
            self.broker.close()
        (self.folder / "conf").write_text(f"listener {self.address[1]} 127.0.0.1\nallow_anonymous true\n"
                                          f"set_tcp_nodelay true\nlog_timestamp false\n{setting}\n")
        self.broker = self.start(MOSQUITTO, "-c", self.folder / "conf")
        self.broker.nth("mosquitto", 2)  # "mosquitto version ... starting", then "... running"

    def gateway(self, name="plant", **env):
        return self.start(GATEWAY, *self.address, self.folder / "key", self.folder / name, name,
                          env={**self.plant.env, **env})

    def cloud(self, *probes):
        return self.start(CLOUD, *self.address, self.folder / "key", self.folder / "cloud", *probes, env=self.host.env)

    def peer(self, topic_filter):
        return self.closing(Peer(socket.create_connection(self.address))).subscribe(topic_filter)

    def pair(self):
        """A cloud, and a gateway that has taken its time."""
        cloud, gateway = self.cloud(), self.gateway()
        gateway.nth("time", 1)
        return cloud, gateway

    def sample(self, gateway, payload):
        count, before = len(gateway.logged("stored")), self.host.now()
        gateway.say(payload)
        self.assertEqual(gateway.nth("stored", count + 1), payload)
        self.taken[payload] = before, self.host.now()

    def assert_dated_rightly(self, cloud):
        """Every sample reaches the cloud in order, with rising stamps that give the true time of each."""
        _, stamps, _, arrived = zip(*samples(cloud, len(self.taken)))
        self.assertEqual((list(arrived), list(stamps)), (list(self.taken), sorted(set(stamps))))
        for stamp, (first, last) in zip(stamps, self.taken.values()):
            self.assertTrue(first - DATING_ERROR < int(stamp[:15]) / 1000 < last + DATING_ERROR, stamp)

    def command(self, cloud, gateway, text):
        """Its stamp, once the gateway has it."""
        sent, received = len(cloud.logged("commanded")), len(gateway.logged("command"))
        cloud.say(f"plant {text}")
        stamp = cloud.nth("commanded", sent + 1).split()[1]
        self.assertEqual(gateway.nth("command", received + 1), f"{stamp} {text}")
        return stamp

    def test_samples_get_their_true_times_and_follow_their_causes_on_a_wrong_wall(self):
        self.plant.reboot(10)
        gateway = self.gateway()
        self.sample(gateway, "t offline, before a kill")
        gateway.close()
        self.elapse(DAY)
        cloud, gateway = self.pair()
        self.plant.set_wall(YEAR_2099)
        command = self.command(cloud, gateway, "report")
        self.sample(gateway, "t report")
        self.assertLess(command, samples(cloud, 2)[-1][1])
        self.assert_dated_rightly(cloud)
        self.assertLess(samples(cloud)[-1][1], self.command(cloud, gateway, "stop"))
        self.assertEqual((gateway.finish(), cloud.finish()), (0, 0))

    def test_a_kill_at_each_sync_to_disk_loses_no_sample_and_changes_no_stamp(self):
        cloud, stored = self.cloud(), set()
        cloud.nth("online", 1)
        self.assertEqual(self.gateway().finish(), 0)
        for n in range(1, 100):
            gateway = self.gateway(KILL_AT_SYNC=str(n))
            gateway.say(f"t {n}")
            status = gateway.finish()
            stored.update(gateway.logged("stored"))
            if status == 0:
                break
        self.assertTrue(status == 0 and len(stored) > 5)
        self.assertLessEqual(stored, set(payloads(cloud)))
        self.assertEqual(len(set(samples(cloud))), len(set(payloads(cloud))))

    def test_a_database_of_0_4_0_opens_with_every_sample(self):
        start = 1_780_000_000
        load_fixture("gateway-0.4.0.sql", self.folder / "plant")
        self.host.reboot(start + DAY)
        self.plant.reboot(10)
        self.taken = {"t stamped": (start, start), "t draft": (start + HOUR, start + HOUR)}
        cloud, _ = self.pair()
        self.assert_dated_rightly(cloud)

    def test_a_command_that_arrives_in_holdover_waits_for_the_time(self):
        cloud, gateway = self.pair()
        self.assertEqual((gateway.finish(), cloud.finish()), (0, 0))
        self.elapse(10 * DAY)  # For its first 5 minutes, holdover accepts at most one day.
        self.plant.reboot(self.host.now() - 66 * DAY)
        peer, gateway = self.peer("up/plant/probe"), self.gateway()
        gateway.nth("online", 1)
        timestamps = [f"{int(1000 * self.host.now()):015}-000{n}" for n in range(3)]
        for timestamp in timestamps:
            peer.publish(Message("down/plant/command", {"hlc": timestamp}, "open"))
        peer.publish(Message("down/plant/probe", {"sent": "0"}))
        peer.receive()  # The gateway has received the commands, which were sent before the probe.
        self.assertEqual(gateway.logged("command"), [])
        self.cloud()
        gateway.nth("command", 3)
        self.assertEqual(gateway.logged("command"), [f"{timestamp} open" for timestamp in timestamps])

    def test_a_command_is_retried_until_a_paused_gateway_accepts_the_clouds_time(self):
        cloud, gateway = self.pair()
        self.host.advance(2 * HOUR, 2 * HOUR)  # The gateway's system clock and uptime both miss these two hours.
        cloud.say("plant first", "plant second")
        gateway.nth("outlier", 1)
        gateway.say("t sent during the dispute")
        self.assertEqual((payloads(cloud), gateway.logged("command")), (["t sent during the dispute"], []))
        self.elapse(HOUR)
        gateway.nth("command", 2)
        self.assertEqual([line.split()[1] for line in gateway.logged("command")], ["first", "second"])

    def test_a_gateway_that_resumes_from_a_saved_time_accepts_the_clouds_time(self):
        cloud, gateway = self.pair()
        self.assertEqual(gateway.finish(), 0)
        saved_time = self.plant.now()
        self.elapse(45 * DAY)
        self.plant.reboot(saved_time + 1)
        gateway = self.gateway()
        self.sample(gateway, "t after 45 days in storage")
        self.assert_dated_rightly(cloud)

    def test_20000_samples_wait_for_the_broker(self):
        cloud, gateway = self.pair()
        self.broker.close()
        gateway.nth("offline", 1)
        lines = [f"t {n}" for n in range(20_000)]
        gateway.say(*lines)
        gateway.nth("stored", len(lines))
        self.restart_broker()
        self.assertEqual((gateway.finish(), cloud.finish()), (0, 0))
        self.assertTrue([payload for *_, payload in sorted(set(samples(cloud)))] == lines, "samples were lost or moved")

    def test_an_acknowledgement_frees_only_the_sample_that_it_names(self):
        stand_in, gateway = self.peer("up/plant/+"), self.gateway()
        gateway.say("t first", "t second", "t third")

        def next_sample():
            while (seen := stand_in.receive()).topic.endswith("/hello"):
                stand_in.publish(hello(self.key, "plant", seen.properties["nonce"], int(1000 * self.host.now())))
            return seen.properties["hlc"], seen.payload

        first, second, third = next_sample(), next_sample(), next_sample()
        for text in "nonsense", second[0]:
            stand_in.publish(Message("down/plant/ack", {}, text))
        self.assertEqual([next_sample(), next_sample()], [first, third])
        for text, _ in first, third:
            stand_in.publish(Message("down/plant/ack", {}, text))
        self.assertEqual(gateway.finish(), 0)

    def test_a_sample_that_the_broker_refuses_holds_up_no_other_and_is_kept(self):
        for setting in "max_packet_size 300", "message_size_limit 240", "max_packet_size 300\nmax_qos 0":
            self.restart_broker(setting)
            cloud, gateway = self.pair()
            lines = ["t" * size for size in range(600, 0, -1)]
            gateway.say(*lines)
            self.assertEqual(gateway.finish(), 1)
            self.assertEqual(gateway.nth("online", 1), f"at QoS {int('qos' not in setting)}")
            self.assertEqual(len(set(payloads(cloud))) + len(gateway.logged("rejected")), len(lines))
            self.assertLessEqual(set(lines[-200:]), set(payloads(cloud)))
            self.restart_broker()
            self.assertEqual((self.gateway().finish(), cloud.finish()), (0, 0))
            self.assertEqual(set(payloads(cloud)), set(lines))

    def test_it_publishes_at_the_brokers_maximum_qos_whatever_its_subscription_is_granted(self):
        self.broker.close()
        listener = self.closing(socket.create_server(self.address))
        listener.settimeout(PATIENCE)
        gateway, maximum_qos_0 = self.gateway(), b"\x24\0"
        for n, (properties, granted, qos) in enumerate([(maximum_qos_0, b"\1", 0), (b"", b"\0", 1)], 1):
            broker = self.closing(Peer(listener.accept()[0]))
            broker.expect(CONNECT)
            broker.send(CONNACK, b"\0\0" + sized(properties))
            broker.send(SUBACK, broker.expect(SUBSCRIBE).read(2) + sized(b"") + granted)
            self.assertEqual(gateway.nth("online", n), f"at QoS {qos}")
            self.assertIn(b"up/plant/hello", broker.expect(PUBLISH | qos << 1).read())
            broker.close()

    def test_each_reason_for_being_offline_is_reported(self):
        self.broker.close()
        gateway = self.gateway()
        self.assertEqual(gateway.nth("offline", 1), "Connection refused")
        self.restart_broker("allow_anonymous false")
        self.assertEqual(gateway.nth("offline", 2), "Not authorized")

    def test_a_broker_that_does_not_answer_delays_no_sample(self):
        self.broker.close()
        # Linux drops requests to connect while a listener's queue is full.
        self.closing(socket.create_server(self.address, backlog=0))
        self.closing(socket.create_connection(self.address))
        gateway = self.gateway()
        self.sample(gateway, "t before the attempt to connect")
        self.sample(gateway, "t during it")

    def test_a_sensors_implausible_time_is_flagged(self):
        self.plant.advance(HOUR)
        cloud, gateway = self.pair()
        now = int(1000 * self.host.now())
        verdicts = {f" {now}\t21.5": "plausible", f"{now}": "plausible", f"{now + 3_600_000} 21.5": "implausible",
                    f"{now // 1000} 21.5": "implausible", f"{-2 ** 63} 21.5": "implausible",
                    f"{2 ** 63} 21.5": "unreadable", "noon 21.5": "unreadable"}
        gateway.say(*(line + "\r\n " for line in verdicts))  # with CRLF, and blank lines between
        self.assertEqual({line: verdict for _, _, verdict, line in samples(cloud, len(verdicts))}, verdicts)

    def test_the_cloud_forecasts_a_fast_wall_and_not_a_steady_one(self):
        cloud = self.cloud(40)
        steady = self.gateway("steady")
        self.gateway("fast", FAKETIME="+0 x1.1")
        cloud.nth("forecast", 20)
        at = max(n for n, line in enumerate(cloud.lines) if line.startswith("forecast"))
        _, _, offset, _, _, drift, _ = cloud.lines[at - 1].split()  # skew fast 310 ms drift 100012 ppm
        self.assertAlmostEqual(int(drift), 100_000, delta=30_000)
        seconds_left = (60 - int(offset) / 1000) / 0.1
        self.assertAlmostEqual(int(cloud.lines[at].split()[-2]), seconds_left, delta=seconds_left / 2)

        wait_for("the steady gateway's answers", lambda: sum("steady" in line for line in cloud.logged("skew")) > 40)
        self.assertEqual({line.split()[0] for line in cloud.logged("forecast")}, {"fast"})
        steady.nth("time", 10)  # Each probe makes it ask for the time.

    def test_a_stamp_from_2099_is_quarantined_even_by_a_gateway_that_boots_then(self):
        self.plant.reboot(YEAR_2099)
        future, peer, gateway = f"{1000 * YEAR_2099:015}-0000", self.peer("down/+/ack"), self.gateway()
        gateway.nth("online", 1)
        peer.publish(Message("down/plant/command", {"hlc": future}, "open"))
        cloud = self.cloud()
        self.assertRegex(gateway.nth("quarantined", 1), "^open: .*2099-01-01")
        for n, text in enumerate((future, "soon"), 1):
            peer.publish(Message("up/future/sample", {"hlc": text}, "two\nlines"))
            self.assertRegex(cloud.nth("quarantined", n), r"^up/future/sample two\?lines: ")
        self.command(cloud, gateway, "stop")
        self.sample(gateway, "t fine")
        self.assert_dated_rightly(cloud)
        self.assertEqual(peer.receive().topic, "down/plant/ack")

    def test_a_wrong_or_replayed_hello_is_ignored(self):
        impostor, gateway, wall = self.peer("up/plant/hello"), self.gateway(), 60_000 * YEAR
        nonce = impostor.receive().properties["nonce"]
        right = hello(self.key, "plant", nonce, wall)
        wrong = [hello(os.urandom(32), "plant", nonce, wall), hello(self.key, "plant", "0" * 32, wall),
                 hello(self.key, "other", nonce, wall), hello(self.key, "plant", nonce, "")]
        for change in {"wall": str(wall + 1)}, {"mac": right.properties["mac"][:-1]}, {"mac": ""}:
            wrong.append(right._replace(properties={**right.properties, **change}))
        for n, answer in enumerate(wrong, 1):
            impostor.publish(answer)
            self.assertIn("forged", gateway.nth("ignored", n))

        right = hello(self.key, "plant", self.peer("up/plant/hello").receive().properties["nonce"], wall)
        impostor.publish(right)
        impostor.publish(right)
        gateway.nth("ignored", len(wrong) + 1)
        self.assertEqual([line.split()[0] for line in gateway.logged("time")], [str(wall)])

    def test_bad_arguments_are_named_and_leave_no_file(self):
        (self.folder / "short").write_bytes(self.key[:31])
        host, port = map(str, self.address)
        for cause, *words in (("port", port + "x", "key", "new", "plant"), ("32 bytes", port, "short", "new", "plant"),
                              ("32 bytes", port, "absent", "new", "plant"), ("name", port, "key", "new", "a/b"),
                              ("not a database", port, "key", "short", "plant")):
            self.assert_fails(cause, GATEWAY, host, *words)
        for interval in "0", "1s":
            self.assert_fails("PROBE_INTERVAL_MS", CLOUD, host, port, "key", "new", interval)
        self.assertFalse((self.folder / "new").exists())


if __name__ == "__main__":
    run_side_by_side(Gateway)
