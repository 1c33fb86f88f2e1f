-- Planted: subscribers read copies of a channel, but nobody reads the original, which so keeps every quote.
import Work

data Quote = Quote {symbol, time, bid, ask, high, low, open, close, volume, trades :: !Int}

main :: IO ()
main = do
  feed <- newChan
  copies <- replicateM 2 (dupChan feed)
  together (publish feed : map subscribe copies)
  readChan feed >>= print . time
  where
    ticks = 400
    symbols = 1500
    publish feed = do
      label "publisher"
      forM_ [1 .. ticks] $ \t -> do
        forM_ [1 .. symbols] $ \s -> writeChan feed $! Quote s t s s s s s s t t
        crunch 40
        sleep 5
    subscribe copy = label "subscriber" >> replicateM_ (ticks * symbols) (readChan copy)
