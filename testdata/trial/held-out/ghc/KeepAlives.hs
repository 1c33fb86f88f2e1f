-- Planted: each connection ends, but one in three forgets to kill its sleeping keep-alive thread.
import Work

main :: IO ()
main = together (map listener [1, 2]) >> sleep 1000
  where
    listener port = do
      label ("listener " ++ show port)
      forM_ [1 .. 3000 :: Int] $ \n -> do
        let name = show (port * 10000 + n)
        join . start forkIO $ do
          label ("client#" ++ name)
          pinger <- forkIO (label ("keepalive#" ++ name) >> forever (sleep 600000))
          crunch 1
          yield
          unless (n `mod` 3 == 0) (killThread pinger)
        when (n `mod` 10 == 0) (sleep 3)
