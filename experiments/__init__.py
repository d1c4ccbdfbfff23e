"""What happens live: sessions, sockets, recruiters, bots and the export."""
