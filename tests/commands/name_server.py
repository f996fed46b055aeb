"""A DNS server on loopback."""

import socketserver
import threading

import dns.message
import dns.rcode
import dns.resolver
import dns.rrset


class NameServer(socketserver.UDPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), None)
        self.records = {}  # such as {"example.org MX": ["10 mail.example.org."]}
        self.asked = []
        self.is_silent = False
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def resolver(self):
        """One that knows of no other server."""
        resolver = dns.resolver.Resolver(configure=False)
        resolver.port = self.server_address[1]
        resolver.nameservers = ["127.0.0.1"]
        return resolver

    def finish_request(self, request, client_address):
        packet, socket = request
        response = dns.message.make_response(dns.message.from_wire(packet))
        name, kind = response.question[0].name, response.question[0].rdtype
        self.asked.append(key := f"{name.to_text(omit_final_dot=True)} {kind.name}")
        if texts := self.records.get(key):
            response.answer.append(dns.rrset.from_text_list(name, 60, "IN", kind, texts))
        else:
            response.set_rcode(dns.rcode.NXDOMAIN)
        if not self.is_silent:
            socket.sendto(response.to_wire(), client_address)

    def server_close(self):
        self.shutdown()
        super().server_close()
